// The words for a port, a value and a growth.
import { formatBitRate, formatCount, formatPercent, formatPerSecond, formatSpeed } from "../../base/units.ts";
import { type Growth, isLowerBound } from "../../analysis/sampling/growth.ts";
import { inBaseUnit } from "../../analysis/counters/join.ts";
import type { PortChange } from "../../analysis/counters/port-watch.ts";
import type { TrackedPort } from "../../analysis/counters/tracker.ts";
import type { Counter, PortSample, Unit } from "../../analysis/counters/types.ts";

const WHY_NO_RATE: Partial<Record<Growth["status"], string>> = {
  saturated: "saturated",
  reset: "reset",
  partial: "partly seen",
  gauge: "",
};

export function describeLink(port: Omit<PortSample, "key" | "counters" | "traffic">): string[] {
  const { state, physicalState, linkLayer, speed, netdev } = port;
  const words = [state, physicalState, linkLayer, speed && formatSpeed(speed), netdev && `netdev ${netdev}`];
  return words.filter((word) => typeof word === "string");
}

/** What became of the port's device in the latest step. */
export function describeNews({ id, present, readded }: TrackedPort, changes: readonly PortChange[]): string {
  if (!present) return "gone";
  if (readded) return "added again";
  const rename = changes.find(({ kind, port }) => kind === "renamed" && port.id === id);
  return rename ? `was ${rename.before!.device}` : "";
}

export function describeValue({ value, saturated }: Counter): string {
  return value === undefined ? "unreadable" : `${saturated ? "at least " : ""}${formatCount(value)}`;
}

export function describeAmount(growth: Growth, format: (amount: bigint) => string = formatCount): string {
  if (growth.status === "unknown" || growth.status === "gauge") return growth.status === "gauge" ? "" : "unknown";
  return `${isLowerBound(growth) ? "at least " : ""}+${format(growth.amount)}`;
}

/** Microseconds a second, as `2.5% of the time`. */
export function describeTimeShare(rate: number): string {
  return `${formatPercent(Math.min(1, rate / 1e6))} of the time`;
}

/** The rate, or the reason that there is none. */
export function describeRate({ rate, status, reason }: Growth, unit: Unit): string {
  if (rate === undefined) return reason ? "implausible" : WHY_NO_RATE[status] ?? "unknown";
  if (unit === "microseconds") return describeTimeShare(rate);
  const isData = unit === "bytes" || unit === "words";
  return isData ? formatBitRate(rate * Number(inBaseUnit({ unit }, 1n))) : formatPerSecond(rate);
}

export function describeShape({ unit, bits, kind }: Counter): string {
  if (unit === "unknown") return "";
  return kind === "gauge" ? "a gauge" : `${unit}, ${bits} bits, ${kind === "saturating" ? "stops" : "wraps"}`;
}
