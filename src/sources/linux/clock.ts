import type { Stamp } from "../source.ts";

/** `Date.now` is coarse, and the process can be preempted between reading the two clocks. */
const MIN_CLOCK_STEP_MS = 100;

/** Stamps to the microsecond, as a capture keeps them. `clock` is the time as if it had never been set. */
export class HostClock {
  readonly #origin = Date.now() - performance.now();
  #offset = 0;

  now(): Stamp {
    const before = performance.now(), wall = Date.now(), after = performance.now();
    const clock = Math.round((this.#origin + after) * 1000) / 1000;
    const hasStepped = Math.abs(wall - clock - this.#offset) > MIN_CLOCK_STEP_MS + after - before;
    if (hasStepped) this.#offset = Math.round(wall - clock);
    const time = Math.round((clock + this.#offset) * 1000) / 1000;
    return { time, clock: time - this.#offset };
  }
}

export const TIMED_OUT: unique symbol = Symbol("timed out");
/** After the process was stopped or busy, the timer can fire just before the finished work is delivered. */
const GRACE_MS = 50;

/** The outcome of `work`, unless it takes too long. The work itself goes on. */
export function within<Value>(milliseconds: number, work: Promise<Value>): Promise<Value | typeof TIMED_OUT> {
  return new Promise((resolve, reject) => {
    let timer = setTimeout(() => timer = setTimeout(resolve, GRACE_MS, TIMED_OUT), milliseconds);
    work.then(resolve, reject).then(() => clearTimeout(timer));
  });
}
