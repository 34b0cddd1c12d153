// The options by which `check` and `export` judge a host.
import { parseExpectedPorts, parseExpectedRate } from "../src/analysis/health/expectations.ts";
import type { HealthSettings } from "../src/analysis/health/rule.ts";
import { DEFAULT_THRESHOLDS } from "../src/analysis/health/rules.ts";
import { parseThresholds } from "../src/analysis/health/threshold-file.ts";
import type { Threshold } from "../src/analysis/health/thresholds.ts";
import type { Invocation } from "./command.ts";

const MAX_THRESHOLDS_BYTES = 1 << 20;

async function readThresholds({ io, options }: Invocation): Promise<readonly Threshold[]> {
  const path = options.value("thresholds");
  if (path === undefined) return DEFAULT_THRESHOLDS;
  const { readTextInput } = await import("./text-input.ts");
  const tooLarge = `${path} is over 1 MiB, too large for thresholds. Check the path.`;
  const text = await readTextInput(io, path, MAX_THRESHOLDS_BYTES, tooLarge);
  return parseThresholds(text, path === "-" ? "standard input" : path);
}

/** From --thresholds, --expect-ports and --expect-rate. */
export async function readHealthSettings(invocation: Invocation): Promise<HealthSettings> {
  const { options } = invocation;
  const rate = options.value("expect-rate");
  return {
    thresholds: await readThresholds(invocation),
    expectPorts: options.has("expect-ports") ? parseExpectedPorts(options.list("expect-ports")) : undefined,
    expectRate: rate === undefined ? undefined : parseExpectedRate(rate),
  };
}
