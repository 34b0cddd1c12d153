// The options by which `check` and `export` judge a host.
import { parseExpectedPorts, parseExpectedRate } from "../src/analysis/health/expectations.ts";
import type { HealthSettings } from "../src/analysis/health/rule.ts";
import { DEFAULT_THRESHOLDS } from "../src/analysis/health/rules.ts";
import type { Invocation } from "./command.ts";
import { readThresholds } from "./thresholds.ts";

/** From --thresholds, --expect-ports and --expect-rate. */
export async function readHealthSettings(invocation: Invocation): Promise<HealthSettings> {
  const { options } = invocation;
  const rate = options.value("expect-rate");
  return {
    thresholds: await readThresholds(invocation) ?? DEFAULT_THRESHOLDS,
    expectPorts: options.has("expect-ports") ? parseExpectedPorts(options.list("expect-ports")) : undefined,
    expectRate: rate === undefined ? undefined : parseExpectedRate(rate),
  };
}
