import type { Unit } from "../../../analysis/counters/types.ts";
import { formatBitRate, formatBytes, formatCount, formatPercent, formatPerSecond } from "../../../base/units.ts";
import { formatInterval } from "../format.ts";

const MICROSECONDS_PER_SECOND = 1e6;

export function formatGrowth(amount: bigint, unit: Unit): string {
  if (unit === "microseconds") return formatInterval(Number(amount) / 1000);
  return unit === "bytes" ? formatBytes(amount) : formatCount(amount);
}

/** A count of time, such as that of pauses, has a share of the time for its rate. */
export function formatRate(perSecond: number, unit: Unit): string {
  if (unit === "microseconds") return formatPercent(perSecond / MICROSECONDS_PER_SECOND);
  return unit === "bytes" ? formatBitRate(perSecond) : formatPerSecond(perSecond);
}
