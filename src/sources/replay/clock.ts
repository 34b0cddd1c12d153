import type { Stamp } from "../source.ts";
import { timeOf } from "../../base/time.ts";

/** Packets of several threads can be a little out of order. */
const LEAST_STEP_MILLISECONDS = 500;
/** A longer silence is a poller's pause. */
const LEAST_PAUSE_MILLISECONDS = 50;

/** Gives packets a clock that does not jump. */
export class CaptureClock {
  /** The stamp of the latest packet. */
  last: Stamp = { time: 0, clock: 0 };
  #offset = 0;
  #isStated = false;
  #hasStarted = false;
  #lastPause = 0;

  /** A recording says when its host's clock was set. */
  setOffset(offset: number): void {
    this.#offset = offset;
    this.#isStated = true;
  }

  /** A packet without a time gets that of the one before. */
  stamp(isoTime: string | null): Stamp {
    const time = isoTime === null ? NaN : timeOf(isoTime);
    if (Number.isNaN(time)) return this.last;
    const elapsed = time - this.#offset - this.last.clock;
    if (this.#hasStarted && !this.#isStated) {
      // Other captures show only a step back, and not how long it took. A poller's last pause is the best guess.
      if (elapsed < -LEAST_STEP_MILLISECONDS) this.#offset += elapsed - this.#lastPause;
      else if (elapsed > LEAST_PAUSE_MILLISECONDS) this.#lastPause = elapsed;
    }
    this.#hasStarted = true;
    return this.last = { time, clock: time - this.#offset };
  }
}
