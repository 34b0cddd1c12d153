// Growth over a step or a window, and what is certain about it.
import { counterDelta, counterRate } from "../core/counters.ts";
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

/** A cached reading may move a rate by up to this share; beyond it there is no rate. */
const MOST_CACHE_ERROR: number = 0.1;

export function isExact({ status }: Growth): boolean {
  return status === "exact" || status === "wrapped";
}

export function isLowerBound({ status }: Growth): boolean {
  return status === "saturated" || status === "reset" || status === "partial";
}

function moreDoubtful(a: Growth["status"], b: Growth["status"]): Growth["status"] {
  return DOUBT.indexOf(a) > DOUBT.indexOf(b) ? a : b;
}

function rateOf(counter: Counter, growth: Growth): number | undefined {
  if (!isExact(growth) || (counter.maxAge ?? 0) > growth.seconds * 1000 * MOST_CACHE_ERROR) return undefined;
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
  growth.rate = rateOf(now, growth);
  return growth;
}

/** A window and the step that follows it. */
export function extend(counter: Counter, window: Growth, step: Growth): Growth {
  if (window.status === "unknown") return step;
  const status = moreDoubtful(window.status, step.status);
  const growth: Growth = { status, amount: window.amount + step.amount, seconds: window.seconds + step.seconds };
  growth.rate = rateOf(counter, growth);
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
