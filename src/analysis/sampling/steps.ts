// The one loop that moves a source from sample to sample.
import { RdmamonError } from "../../base/errors.ts";
import { parseDuration } from "../../base/time.ts";
import type { Source } from "../../sources/source.ts";

/** Timers keep no shorter time. */
export const MIN_INTERVAL_SECONDS: number = 0.001;
export const DEFAULT_INTERVAL_SECONDS: number = 1;

/** A timer can fire a little early. A remainder shorter than this share of a step gets no sample of its own. */
const JITTER_SHARE: number = 0.05;

export interface Schedule {
  /** Seconds between samples. With 0, a capture stops at each sample that it holds. */
  interval: number;
  /** The most samples to take after the first. */
  count?: number;
  /** The most seconds from the first sample to the last. The last step is shortened to fit. */
  duration?: number;
  signal?: AbortSignal;
}

export interface Step {
  /** 0 for the first sample. */
  index: number;
  /** Seconds since the first sample. */
  elapsed: number;
}

/** The seconds that `--interval` gives, or the default if it is absent. */
export function parseInterval(text: string | undefined): number {
  const seconds = text === undefined ? DEFAULT_INTERVAL_SECONDS : parseDuration(text, "--interval");
  if (seconds < MIN_INTERVAL_SECONDS) throw new RdmamonError("invalid", "--interval must be at least 1ms.");
  return seconds;
}

/**
 * Yields whenever it is time to read `source`: at once, and then after each interval. It ends at a limit of the
 * schedule, at the end of a capture, or when the signal aborts.
 *
 * @example
 * ```ts
 * for await (const { elapsed } of sampleSteps(source, { interval: 1, duration: 5 })) {
 *   console.log(elapsed, await source.devices());
 * }
 * ```
 */
export async function* sampleSteps(source: Pick<Source, "now" | "advance">, schedule: Schedule): AsyncGenerator<Step> {
  const { interval, count = Infinity, duration = Infinity, signal } = schedule;
  const start = source.now().clock;
  const jitter = Math.min(interval, duration) * JITTER_SHARE;
  let elapsed = 0;
  yield { index: 0, elapsed };
  for (let index = 1; index <= count && duration - elapsed > jitter; index++) {
    const hasMoved = await source.advance(Math.min(interval, duration - elapsed), signal);
    if (!hasMoved) return;
    elapsed = (source.now().clock - start) / 1000;
    yield { index, elapsed };
  }
}
