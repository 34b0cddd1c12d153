import type { KindSpec, Rule } from "./rule.ts";
import { cgroupLimit } from "./rules/cgroup-limit.ts";
import { counterGrowth } from "./rules/counter-growth.ts";
import { counterReset } from "./rules/counter-reset.ts";
import { deviceChange } from "./rules/device-change.ts";
import { deviceLimit } from "./rules/device-limit.ts";
import { expectedPorts } from "./rules/expected-ports.ts";
import { leak } from "./rules/leak.ts";
import { portDown } from "./rules/port-down.ts";
import { portSlow } from "./rules/port-slow.ts";
import { qpError } from "./rules/qp-error.ts";
import { saturated } from "./rules/saturated.ts";
import { unmeasured } from "./rules/unmeasured.ts";
import type { Threshold } from "./thresholds.ts";

/** Findings of one severity come in this order. */
export const RULES: readonly Rule[] = [
  // Counters and links.
  counterGrowth,
  counterReset,
  expectedPorts,
  portDown,
  portSlow,
  deviceChange,

  // Configuration.

  // The Ethernet side.

  // Jobs and their resources.
  deviceLimit,
  qpError,
  cgroupLimit,
  leak,

  // What cannot be seen.
  unmeasured,
  saturated,
];

export const FINDING_KINDS: ReadonlyMap<string, KindSpec> = new Map(
  RULES.flatMap(({ kinds }) => Object.entries(kinds)),
);

function isShare({ name }: Threshold): boolean {
  return FINDING_KINDS.get(name)?.limit === "share";
}

/** In the order of `--print-thresholds`: rates and counts, then shares. */
export const DEFAULT_THRESHOLDS: readonly Threshold[] = RULES.flatMap(({ thresholds }) => thresholds ?? [])
  .sort((a, b) => Number(isShare(a)) - Number(isShare(b)));
