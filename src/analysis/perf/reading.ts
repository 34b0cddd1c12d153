// A port's PerfMgt counters at one time.
import { clampCounter } from "../../protocol/core/counters.ts";
import type { PerfCapabilities } from "../../protocol/mad/perf-counters.ts";
import { MAD_LAYOUTS } from "../../protocol/schema/mad.ts";
import { type PerfCounter, perfCounter } from "../sampling/perf-counter.ts";

export interface PerfReading {
  origin: "agent" | "sysfs" | "capture";
  /** An IP address, a GID or `lid:3`; for sysfs, the device. */
  address: string;
  /** The node's name, if it was asked for by name or GUID. */
  node?: string;
  port: number;
  /** Milliseconds since 1970. */
  time: number;
  capabilities?: PerfCapabilities;
  /** By perfquery's names, each from its widest source. */
  counters: Map<string, PerfCounter>;
}

/** Adds those of a reply's fields that `names` lists. */
export function addCounters(
  { counters }: PerfReading,
  attribute: string,
  names: readonly string[],
  fields: object,
  clock: number,
): void {
  for (const [name, value] of Object.entries(fields)) {
    if (!names.includes(name)) continue;
    const bits = MAD_LAYOUTS[attribute].fields[name].width;
    counters.set(name, perfCounter(attribute, name, BigInt(value), bits, clock));
  }
}

export function isSaturated({ value, bits, kind }: PerfCounter): boolean {
  return kind === "saturating" && value === clampCounter(2n ** 64n - 1n, bits);
}
