import { plural } from "../../base/text/plural.ts";
import { formatTime, formatToSecond } from "../../base/time.ts";
import { formatCount } from "../../base/units.ts";

/** The time of day in UTC. */
export function formatClock(time: number, decimals: number = 3): string {
  if (!Number.isFinite(time)) return "";
  return formatTime(time).split("T")[1].slice(0, decimals > 0 ? 9 + decimals : 8);
}

function dayOf(time: number): string {
  return formatToSecond(time).slice(0, 10);
}

/** `11:00:09 to 11:00:17`, with dates unless all is on the day of `start`. */
export function formatPeriod(times: readonly number[], start: number = times[0]): string {
  const isOneDay = times.every((time) => dayOf(time) === dayOf(start));
  return [...new Set(times.map((time) => `${isOneDay ? "" : `${dayOf(time)} `}${formatClock(time, 0)}`))].join(" to ");
}

/** From the start of the capture, as `--at` takes it. Rounded up, so that what happened then is included. */
export function formatOffset(milliseconds: number): string {
  return `+${(Math.max(0, Math.ceil(milliseconds - 0.001)) / 1000).toFixed(3)}s`;
}

export function formatInterval(milliseconds: number): string {
  if (milliseconds < 1) return `${Math.round(milliseconds * 1000)} µs`;
  if (milliseconds < 1000) return `${Number(milliseconds.toPrecision(3))} ms`;
  if (milliseconds < 120_000) return `${Number((milliseconds / 1000).toPrecision(3))} s`;
  const minutes = Math.round(milliseconds / 60_000);
  return minutes < 120 ? `${minutes} min` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

/** `12 of 20,010 rows`, or only the total where all are shown. */
export function countOf(shown: number, total: number, noun: string): string {
  return `${shown === total ? "" : `${formatCount(shown)} of `}${plural(total, noun)}`;
}
