// Growth over a step or a window, and what is certain about it.
import { toNumber } from "../../base/bigint.ts";
import { counterDelta, type CounterShape } from "../../protocol/core/counters.ts";
import type { Unit } from "../../protocol/schema/counters/types.ts";
import { isAtCeiling, maxRate, RATE_TOLERANCE, REASONS } from "./plausibility.ts";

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

/**
 * - `exact`; or `wrapped`, which is exact too.
 * - `saturated`, `reset` (also of a device added again) or `partial` (some steps were not seen): at least `amount`.
 * - `implausible`: a reading was wrong, and `reason` says how. The growth is at least `amount`.
 * - `unknown`: there are not two readings. `gauge`: it is a level. `amount` is then 0.
 */
export type GrowthStatus =
  | "exact"
  | "wrapped"
  | "saturated"
  | "reset"
  | "partial"
  | "implausible"
  | "unknown"
  | "gauge";

export interface Growth {
  status: GrowthStatus;
  amount: bigint;
  /** The time between the readings that it comes from. */
  seconds: number;
  /** `amount` a second, only where that is exact. */
  rate?: number;
  /** Why there is no rate, where the readings are to blame: one of `REASONS`. */
  reason?: string;
}

export const UNKNOWN: Growth = { status: "unknown", amount: 0n, seconds: 0 };

/** When growths are combined, the later of these wins. */
const STATUS_BY_DOUBT: readonly GrowthStatus[] = [
  "exact",
  "wrapped",
  "partial",
  "implausible",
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
  return status === "saturated" || status === "reset" || status === "partial" || status === "implausible";
}

export function moreDoubtful(a: GrowthStatus, b: GrowthStatus): GrowthStatus {
  return a === b || STATUS_BY_DOUBT.indexOf(a) > STATUS_BY_DOUBT.indexOf(b) ? a : b;
}

/** Gives `growth` its rate, if it is exact, its time is known well enough, and the link can carry it. */
function withRate(growth: Growth, from: CounterReading, to: CounterReading, speed: number): Growth {
  // Files are read in the same order each time, so a slow reading matters only by how much slower it was.
  const doubt = Math.max(from.maxAge ?? 0, to.maxAge ?? 0) + Math.abs((to.readTime ?? 0) - (from.readTime ?? 0));
  if (!isExact(growth) || doubt > growth.seconds * 1000 * MAX_TIME_ERROR) return growth;
  const rate = growth.seconds > 0 ? toNumber(growth.amount) / growth.seconds : undefined;
  if (rate && rate > maxRate(to, speed) * RATE_TOLERANCE) growth.reason = REASONS.tooFast;
  else growth.rate = rate;
  return growth;
}

/** Whether it fell in a way that no wrap explains. A counter that no table has may be a gauge, and proves nothing. */
export function provesReset(before: CounterReading, now: CounterReading): boolean {
  return now.value! < before.value! && now.unit !== "unknown" &&
    counterDelta(before.value!, now.value!, now).status === "reset";
}

/** Between two readings that both have a value, on a link of `speed` bytes a second. */
export function growthBetween(before: CounterReading, now: CounterReading, othersFell: boolean, speed: number): Growth {
  // Nearly every step is a plain rise, for which it is not worth calling the core.
  const isPlainRise = !othersFell && now.kind !== "gauge" && now.value! >= before.value! && !isAtCeiling(now);
  const { growth: amount, status } = isPlainRise
    ? { growth: now.value! - before.value!, status: "exact" as const }
    : counterDelta(before.value!, now.value!, now, othersFell);
  const seconds = (now.clock - before.clock) / 1000;
  return withRate({ status, amount, seconds, rate: undefined, reason: undefined }, before, now, speed);
}

/** A window that began with the reading `first`, and the step that follows it up to `now`. */
export function extend(
  first: CounterReading,
  now: CounterReading,
  window: Growth,
  step: Growth,
  speed: number,
): Growth {
  if (window.status === "unknown") return step;
  const status = moreDoubtful(window.status, step.status);
  const reason = status === "implausible" ? (window.status === status ? window : step).reason : undefined;
  const amount = window.amount + step.amount;
  return withRate(
    { status, amount, seconds: window.seconds + step.seconds, rate: undefined, reason },
    first,
    now,
    speed,
  );
}

/** The same, marked as having a wrong reading in it. */
export function asImplausible(growth: Growth, reason: string): Growth {
  if (growth.status === "implausible" || growth.status === "gauge") return growth;
  return { status: "implausible", amount: growth.amount, seconds: growth.seconds, reason };
}

/** The same, marked as missing a part of its time. */
export function asPartial(growth: Growth): Growth {
  return isExact(growth) ? { status: "partial", amount: growth.amount, seconds: growth.seconds } : growth;
}
