// A PerfMgt counter as a reading whose growth can be followed.
import { PERFQUERY_FIELDS, PMA_ROWS } from "../../protocol/schema/counters/standard.ts";
import type { CounterReading } from "./growth.ts";

export interface PerfCounter extends CounterReading {
  value: bigint;
}

/** `name` is perfquery's. `group` is the attribute or other source, whose counters are cleared together. */
export function perfCounter(group: string, name: string, value: bigint, bits: number, clock: number): PerfCounter {
  // The counters that sysfs lacks are the causes of errors and discards, which all count packets.
  const [, unit] = PMA_ROWS[PERFQUERY_FIELDS[name]] ?? [undefined, "packets"];
  return { id: `${group}/${name}`, group, value, bits, kind: "saturating", unit, clock };
}
