import type { SweepProgress } from "../../src/analysis/fabric/sweep.ts";
import { formatCount } from "../../src/base/units.ts";
import type { Io } from "../io.ts";

const QUIET_MS = 300;
const REFRESH_MS = 100;
const CLEAR_LINE = "\r\x1b[K";

function describe({ nodes, portsRead, portsToRead }: SweepProgress): string {
  const found = `Found ${formatCount(nodes)} nodes`;
  return portsToRead === 0 ? found : `${found}, read ${formatCount(portsRead)} of ${formatCount(portsToRead)} ports`;
}

/** Runs `work`, and shows on a terminal how far its sweep is, once that has taken a while. */
export async function withSweepProgress<Result>(
  { stderr }: Io,
  work: (onProgress?: (progress: SweepProgress) => void) => Promise<Result>,
): Promise<Result> {
  if (!stderr.isTerminal()) return work();
  let nextUpdate = Date.now() + QUIET_MS;
  let isShown = false;
  try {
    return await work((progress) => {
      const isLast = isShown && progress.portsToRead > 0 && progress.portsRead === progress.portsToRead;
      if (Date.now() < nextUpdate && !isLast) return;
      stderr.write(CLEAR_LINE + describe(progress));
      isShown = true;
      nextUpdate = Date.now() + REFRESH_MS;
    });
  } finally {
    if (isShown) stderr.write(CLEAR_LINE);
  }
}
