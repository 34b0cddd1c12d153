// Growth over a step or a window, and what is certain about it.
import { counterDelta, counterRate, type CounterShape } from "../../protocol/core/counters.ts";
import type { Unit } from "../../protocol/schema/counters/types.ts";

/** One reading of one counter, from sysfs, netlink or a PerfMgt agent. */
export interface CounterReading extends CounterShape {
  /** Unique within a port. */
  id: string;
  /** Counters of one group are cleared together. */
  group: string;
  /** Absent where it could not be read. */
  value?: bigint;
  /** `unknown` is for a counter that no table has. */
  unit?: Unit;
  /** When it was read, on the clock for rates. */
  clock: number;
  /** How many milliseconds old the kernel's cached value may have been. */
  maxAge?: number;
  /** How many milliseconds before `clock` the reading of its files began. */
  readTime?: number;
}

export interface Growth {
  /**
   * - `exact`; or `wrapped`, which is exact too.
   * - `saturated`, `reset` (also of a device added again) or `partial` (some steps were not seen): at least `amount`.
   * - `unknown`: there are not two readings. `gauge`: it is a level. `amount` is then 0.
   */
  status: "exact" | "wrapped" | "saturated" | "reset" | "partial" | "unknown" | "gauge";
  amount: bigint;
  /** The time between the readings that it comes from. */
  seconds: number;
  /** `amount` a second, only where that is exact. */
  rate?: number;
}

export const UNKNOWN: Growth = { status: "unknown", amount: 0n, seconds: 0 };

/** When growths are combined, the later of these wins. */
const STATUS_BY_DOUBT: readonly Growth["status"][] = [
  "exact",
  "wrapped",
  "partial",
  "reset",
  "saturated",
  "unknown",
  "gauge",
];

/** If the time between two readings is less certain than this share of it, there is no rate. */
const MAX_TIME_ERROR: number = 0.1;

export function isExact({ status }: Growth): boolean {
  return status === "exact" || status === "wrapped";
}

export function isLowerBound({ status }: Growth): boolean {
  return status === "saturated" || status === "reset" || status === "partial";
}

export function moreDoubtful(a: Growth["status"], b: Growth["status"]): Growth["status"] {
  return STATUS_BY_DOUBT.indexOf(a) > STATUS_BY_DOUBT.indexOf(b) ? a : b;
}

function rateOf(from: CounterReading, to: CounterReading, growth: Growth): number | undefined {
  // Files are read in the same order each time, so a slow reading matters only by how much slower it was.
  const doubt = Math.max(from.maxAge ?? 0, to.maxAge ?? 0) + Math.abs((to.readTime ?? 0) - (from.readTime ?? 0));
  if (!isExact(growth) || doubt > growth.seconds * 1000 * MAX_TIME_ERROR) return undefined;
  return counterRate({ growth: growth.amount, status: "exact" }, growth.seconds);
}

/** Whether it fell in a way that no wrap explains. A counter that no table has may be a gauge, and proves nothing. */
export function provesReset(before: CounterReading, now: CounterReading): boolean {
  return now.value! < before.value! && now.unit !== "unknown" &&
    counterDelta(before.value!, now.value!, now).status === "reset";
}

/** Between two readings that both have a value. */
export function growthBetween(before: CounterReading, now: CounterReading, othersFell: boolean): Growth {
  const { growth: amount, status } = counterDelta(before.value!, now.value!, now, othersFell);
  const growth: Growth = { status, amount, seconds: (now.clock - before.clock) / 1000 };
  growth.rate = rateOf(before, now, growth);
  return growth;
}

/** A window that began with the reading `first`, and the step that follows it up to `now`. */
export function extend(first: CounterReading, now: CounterReading, window: Growth, step: Growth): Growth {
  if (window.status === "unknown") return step;
  const status = moreDoubtful(window.status, step.status);
  const growth: Growth = { status, amount: window.amount + step.amount, seconds: window.seconds + step.seconds };
  growth.rate = rateOf(first, now, growth);
  return growth;
}

/** The same, marked as missing a part of its time. */
export function asPartial(growth: Growth): Growth {
  return isExact(growth) ? { status: "partial", amount: growth.amount, seconds: growth.seconds } : growth;
}
