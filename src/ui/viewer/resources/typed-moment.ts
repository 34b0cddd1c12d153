import { RdmamonError } from "../../../base/errors.ts";
import { parseCaptureTime, toMilliseconds } from "../../../base/time.ts";

const DAY_MS = 86_400_000;
const TIME_OF_DAY = /^([01]?\d|2[0-3]):([0-5]\d)(?::([0-5]\d(?:\.\d+)?))?Z?$/i;
const WITHOUT_ZONE = /^\d{4}-\d\d-\d\d([T ][\d:.,]+)?$/i;
/** The page cuts times to the millisecond, so a time that is typed back must include all of that millisecond. */
const REST_OF_MILLISECOND = 0.999;

/** Of the days on which the capture has this time of day, the one nearest to `now`. */
function onNearestDay(sinceMidnight: number, [start, end]: readonly [number, number], now: number): number {
  const today = Math.floor(now / DAY_MS) * DAY_MS + sinceMidnight;
  const distanceToCapture = (time: number): number => Math.max(0, start - time, time - end);
  return [today, today - DAY_MS, today + DAY_MS].sort((a, b) =>
    distanceToCapture(a) - distanceToCapture(b) || Math.abs(a - now) - Math.abs(b - now)
  )[0];
}

/**
 * The moment, in milliseconds since 1970, that the reader means by a time of day, an offset from the start of `range`
 * or an ISO 8601 time. A time without a zone is UTC, like every time on the page. `now` is the moment that is shown.
 */
export function parseMoment(typed: string, range: readonly [number, number], now: number): number {
  const text = typed.trim().replace(/\s*UTC$/i, "");
  const [, hours, minutes, seconds = "0"] = TIME_OF_DAY.exec(text) ?? [];
  if (hours !== undefined) {
    const sinceMidnight = (Number(hours) * 60 + Number(minutes)) * 60_000 + Number(seconds) * 1000;
    return onNearestDay(sinceMidnight + (/\.\d{3}$/.test(seconds) ? REST_OF_MILLISECOND : 0), range, now);
  }
  const complete = /^[\d.]+[a-z\d.]*$/i.test(text) ? `+${text}` : WITHOUT_ZONE.test(text) ? `${text}Z` : text;
  try {
    const { nanoseconds, isOffset } = parseCaptureTime(complete, "At");
    return toMilliseconds(nanoseconds) + (isOffset ? range[0] : 0);
  } catch (cause) {
    if (!(cause instanceof RdmamonError)) throw cause;
    throw new RdmamonError(
      "invalid",
      `"${typed}" is not a time. Write it like 12:00:05, +12s or 2026-03-01T12:00:05Z.`,
    );
  }
}
