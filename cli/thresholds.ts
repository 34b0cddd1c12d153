import type { Threshold } from "../src/analysis/health/thresholds.ts";
import type { Invocation } from "./command.ts";
import { readTextInput } from "./text-input.ts";

const MAX_THRESHOLDS_BYTES = 1 << 20;

/** From --thresholds, if it is given. The parser loads every rule of `check`, so it is imported only then. */
export async function readThresholds({ io, options }: Invocation): Promise<readonly Threshold[] | undefined> {
  const path = options.value("thresholds");
  if (path === undefined) return undefined;
  const { parseThresholds } = await import("../src/analysis/health/threshold-file.ts");
  const tooLarge = `${path} is over 1 MiB, too large for thresholds. Check the path.`;
  const text = await readTextInput(io, path, MAX_THRESHOLDS_BYTES, tooLarge);
  return parseThresholds(text, path === "-" ? "standard input" : path);
}
