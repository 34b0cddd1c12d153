// A port's PerfMgt counters at one moment, and their growth between two.
import {
  clampCounter,
  type CounterDelta,
  counterDelta,
  counterRate,
  type CounterShape,
} from "../../protocol/core/counters.ts";
import { MAD_LAYOUTS } from "../../protocol/schema/mad.ts";

export interface PerfCounter extends CounterShape {
  value: bigint;
  /** Counters of one group are cleared together. */
  group: string;
  /** When it was read, on the clock for rates. */
  clock: number;
}

export interface PerfReading {
  origin: "agent" | "sysfs" | "capture";
  /** An IP address, a GID or `lid:3`; for sysfs, the device. */
  address: string;
  port: number;
  /** Milliseconds since 1970. */
  time: number;
  capabilities?: { mask: number; mask2: number };
  /** By perfquery's names, each from its widest source. */
  counters: Map<string, PerfCounter>;
}

export interface Growth extends CounterDelta {
  seconds: number;
  /** Absent unless the growth is exact. */
  rate?: number;
}

/** In the order in which wider counters replace narrower ones. */
export const COUNTER_ATTRIBUTES: readonly string[] = [
  "PortCounters",
  "PortCountersExtended",
  "PortRcvErrorDetails",
  "PortXmitDiscardDetails",
];

export function counterNames(attribute: string): string[] {
  const { fields } = MAD_LAYOUTS[attribute];
  return Object.keys(fields).filter((name) => fields[name].type === "counter");
}

/** Adds those of a reply's fields that `names` lists. */
export function addCounters(
  { counters }: PerfReading,
  attribute: string,
  names: readonly string[],
  fields: object,
  clock: number,
): void {
  for (const [name, value] of Object.entries(fields).filter(([name]) => names.includes(name))) {
    const bits = MAD_LAYOUTS[attribute].fields[name].width;
    counters.set(name, { value: BigInt(value), bits, kind: "saturating", group: attribute, clock });
  }
}

export function isSaturated({ value, bits, kind }: PerfCounter): boolean {
  return kind === "saturating" && value === clampCounter(2n ** 64n - 1n, bits);
}

/** By name, for the counters that were read again from the same place. */
export function growthBetween(previous: PerfReading, current: PerfReading): Map<string, Growth> {
  const pairs = [...current.counters].flatMap(([name, now]) => {
    const before = previous.counters.get(name);
    return before?.group === now.group && now.clock > before.clock ? [{ name, before, now }] : [];
  });
  const cleared = new Set(
    pairs.filter(({ before, now }) => counterDelta(before.value, now.value, now).status === "reset")
      .map(({ now }) => now.group),
  );
  return new Map(pairs.map(({ name, before, now }) => {
    const delta = counterDelta(before.value, now.value, now, cleared.has(now.group));
    const seconds = (now.clock - before.clock) / 1000;
    return [name, { ...delta, seconds, rate: counterRate(delta, seconds) }];
  }));
}
