// Growth over a step or a window, and what is certain about it.
import { counterDelta, counterRate } from "../../protocol/core/counters.ts";
import { inBaseUnit } from "./join.ts";
import type { Counter } from "./types.ts";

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
const DOUBT: readonly Growth["status"][] = ["exact", "wrapped", "partial", "reset", "saturated", "unknown", "gauge"];

/** If the time between two readings is less certain than this share of it, there is no rate. */
const MOST_TIME_ERROR: number = 0.1;

export function isExact({ status }: Growth): boolean {
  return status === "exact" || status === "wrapped";
}

export function isLowerBound({ status }: Growth): boolean {
  return status === "saturated" || status === "reset" || status === "partial";
}

function moreDoubtful(a: Growth["status"], b: Growth["status"]): Growth["status"] {
  return DOUBT.indexOf(a) > DOUBT.indexOf(b) ? a : b;
}

function rateOf(from: Counter, to: Counter, growth: Growth): number | undefined {
  // Files are read in the same order each time, so a slow reading matters only by how much slower it was.
  const doubt = Math.max(from.maxAge ?? 0, to.maxAge ?? 0) + Math.abs((to.readTime ?? 0) - (from.readTime ?? 0));
  if (!isExact(growth) || doubt > growth.seconds * 1000 * MOST_TIME_ERROR) return undefined;
  return counterRate({ growth: growth.amount, status: "exact" }, growth.seconds);
}

/** Whether it fell in a way that no wrap explains. A counter that no table has may be a gauge, and proves nothing. */
export function provesReset(before: Counter, now: Counter): boolean {
  return now.value! < before.value! && now.meaning !== undefined &&
    counterDelta(before.value!, now.value!, now).status === "reset";
}

/** Between two readings that both have a value. */
export function growthBetween(before: Counter, now: Counter, othersFell: boolean): Growth {
  const { growth: amount, status } = counterDelta(before.value!, now.value!, now, othersFell);
  const growth: Growth = { status, amount, seconds: (now.clock - before.clock) / 1000 };
  growth.rate = rateOf(before, now, growth);
  return growth;
}

/** A window that began with the reading `first`, and the step that follows it up to `now`. */
export function extend(first: Counter, now: Counter, window: Growth, step: Growth): Growth {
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

/** The growth of a standard total, in bytes or packets, from that of its counters. */
export function sumOf(parts: readonly Counter[], growthOf: (part: Counter) => Growth): Growth {
  const sum: Growth = { status: "exact", amount: 0n, seconds: 0, rate: 0 };
  for (const part of parts) {
    const { status, amount, seconds, rate } = growthOf(part);
    sum.status = moreDoubtful(sum.status, status);
    sum.amount += inBaseUnit(part, amount);
    sum.seconds = Math.max(sum.seconds, seconds);
    sum.rate = rate === undefined || sum.rate === undefined
      ? undefined
      : sum.rate + rate * Number(inBaseUnit(part, 1n));
  }
  return parts.length === 0 || sum.status === "unknown" ? UNKNOWN : sum;
}
