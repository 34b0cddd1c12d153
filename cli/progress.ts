import type { Chunks } from "../src/capture/chunks.ts";
import type { Io } from "./io.ts";

const QUIET_MILLISECONDS = 500;
const REFRESH_MILLISECONDS = 100;
const CLEAR_LINE = "\r\x1b[K";

function describe(done: number, total: number): string {
  const megabytes = (bytes: number): string => (bytes / 1e6).toFixed(0);
  if (done > total) return `Read ${megabytes(done)} MB`;
  return `Read ${megabytes(done)} of ${megabytes(total)} MB (${Math.floor(100 * done / total)}%)`;
}

/** Shows on a terminal how much of a file has been read, once reading has taken a while. */
export async function* withProgress(io: Io, path: string, chunks: Chunks): AsyncGenerator<Uint8Array> {
  let done = 0, total: number | undefined, nextUpdate = Date.now() + QUIET_MILLISECONDS;
  try {
    for await (const chunk of chunks) {
      done += chunk.length;
      if (Date.now() >= nextUpdate && io.stderr.isTerminal()) {
        total ??= path === "-" ? 0 : (await import("node:fs")).statSync(path, { throwIfNoEntry: false })?.size ?? 0;
        io.stderr.write(CLEAR_LINE + describe(done, total));
        nextUpdate = Date.now() + REFRESH_MILLISECONDS;
      }
      yield chunk;
    }
  } finally {
    if (total !== undefined) io.stderr.write(CLEAR_LINE);
  }
}
