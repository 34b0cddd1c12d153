import { RdmamonError } from "./errors.ts";

/** A point in a capture, as `--at` and `--since` name one: nanoseconds since 1970, or since the first packet. */
export interface CaptureTime {
  nanoseconds: bigint;
  isOffset: boolean;
}

const SECONDS_IN: Readonly<Record<string, number>> = { us: 1e-6, ms: 1e-3, s: 1, m: 60, min: 60, h: 3600, d: 86400 };
const AMOUNT = /(\d+(?:\.\d+)?|\.\d+)\s*(us|ms|min|s|m|h|d)/gy;

/** Seconds, from `2`, `0.5s`, `500ms`, `10m` or `1h30m`. `what` names the option in the error. */
export function parseDuration(text: string, what: string): number {
  const lower = text.trim().toLowerCase();
  if (/^(\d+(\.\d+)?|\.\d+)$/.test(lower) && Number.isFinite(Number(lower))) return Number(lower);
  const parts = [...lower.matchAll(AMOUNT)];
  const seconds = parts.reduce((sum, [, amount, unit]) => sum + Number(amount) * SECONDS_IN[unit], 0);
  if (lower === "" || parts.map(([whole]) => whole).join("") !== lower || !Number.isFinite(seconds * 1e9)) {
    throw new RdmamonError("invalid", `${what}: "${text}" is not a duration. Write it like 500ms, 10s, 5m or 1h30m.`);
  }
  return seconds;
}

const ISO_TIME = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d)(?::(\d\d)(?:[.,](\d+))?)?)? ?(Z|[+-]\d\d(?::?\d\d)?)?$/i;

function isoNanoseconds(text: string): bigint | undefined {
  const [, date, minute = "00:00", second = "00", fraction = "", zone = ""] = ISO_TIME.exec(text) ?? [];
  const offset = zone.toUpperCase().replace(
    /^([+-]\d\d):?(\d\d)?$/,
    (_, hours, minutes = "00") => `${hours}:${minutes}`,
  );
  const milliseconds = Date.parse(`${date}T${minute}:${second}${offset}`);
  // Date.parse turns 30 February into a day in March.
  if (Number.isNaN(milliseconds) || !new Date(`${date}T00:00Z`).toISOString().startsWith(date)) return undefined;
  return BigInt(milliseconds) * 1_000_000n + BigInt(fraction.padEnd(9, "0").slice(0, 9));
}

/** An ISO 8601 time (local, if it has no zone), or an offset from the start of a capture such as `+12s`. */
export function parseCaptureTime(text: string, what: string): CaptureTime {
  const trimmed = text.trim();
  if (trimmed.startsWith("+")) {
    return { nanoseconds: BigInt(Math.round(parseDuration(trimmed.slice(1), what) * 1e9)), isOffset: true };
  }
  const nanoseconds = isoNanoseconds(trimmed);
  if (nanoseconds === undefined) {
    throw new RdmamonError("invalid", `${what}: "${text}" is not a time. Write it like 2026-03-01T12:00:00Z or +12s.`);
  }
  return { nanoseconds, isOffset: false };
}

/** Milliseconds since 1970, to the microsecond. Equal times give equal numbers, here and in `timeOf`. */
export function toMilliseconds(nanoseconds: bigint): number {
  return Number(nanoseconds / 1000n) / 1000;
}

let latest = { second: "", milliseconds: NaN };

/** A message's `time` in milliseconds since 1970, to the microsecond. */
export function timeOf(time: string): number {
  const second = time.slice(0, 19);
  // Packets come many to a second, and parsing a date is slow.
  if (second !== latest.second) latest = { second, milliseconds: Date.parse(`${second}Z`) };
  return (latest.milliseconds * 1000 + Number(time.slice(20, 26))) / 1000;
}

/** Milliseconds since 1970 as ISO 8601 with six decimals, like a message's `time`. */
export function formatTime(milliseconds: number): string {
  const microseconds = Math.round(milliseconds * 1000);
  const seconds = Math.floor(microseconds / 1e6);
  return `${new Date(seconds * 1000).toISOString().slice(0, -4)}${
    String(microseconds - seconds * 1e6).padStart(6, "0")
  }Z`;
}

/** Milliseconds since 1970 as ISO 8601 to the second, a form that `--at` takes. */
export function formatToSecond(milliseconds: number): string {
  return `${new Date(milliseconds).toISOString().slice(0, 19)}Z`;
}
