import { timeOf } from "../../base/time.ts";
import type { Stamp } from "../source.ts";

/** Packets of several threads can be a little out of order, so a smaller step back is not the clock being set. */
const MIN_CLOCK_STEP_MS = 500;
/** A longer silence is a poller's pause between samples. */
const MIN_PAUSE_MS = 50;
/** How far a file or a sample may overlap the one before it. A recording rounds its clock offset to a millisecond. */
export const ORDER_TOLERANCE_MS = 10;

/** Gives packets a monotonic clock beside their wall-clock time. */
export class CaptureClock {
  /** The stamp of the last packet. */
  last: Stamp = { time: 0, clock: 0 };
  /** How far the wall clock is ahead of the monotonic one. */
  #offset = 0;
  /** Whether the capture states the offset, as a recording does. Otherwise it is inferred. */
  #isOffsetStated = false;
  /** Keeps the clock going where a recorder was restarted after its host's clock had been set back. */
  #restartShift = 0;
  #firstClock: number | undefined;
  #highestClock = -Infinity;
  #lastPause = 0;

  /** A recording says when its host's clock was set. */
  setOffset(offset: number): void {
    this.#offset = offset;
    this.#isOffsetStated = true;
  }

  /**
   * Begins a file, or a recording that was appended to another. `offset` is the one that a recording states.
   * Returns false if it starts before the end of what has been read.
   */
  beginSection(time: number, offset: number | undefined): boolean {
    const clock = time - (offset ?? this.#offset) + this.#restartShift;
    if (clock < this.#highestClock - ORDER_TOLERANCE_MS) {
      // Each run of a recorder counts its offset from zero, so only the wall clock relates it to the run before.
      const isRestart = offset === 0 && this.#offset !== 0 && time >= this.last.time && clock >= this.#firstClock!;
      if (!isRestart) return false;
      this.#restartShift += this.#highestClock + (time - this.last.time) - clock;
    }
    this.#isOffsetStated = false;
    return true;
  }

  /** A packet without a time gets that of the one before. */
  stamp(isoTime: string | null): Stamp {
    const time = isoTime === null ? NaN : timeOf(isoTime);
    if (Number.isNaN(time)) return this.last;
    if (this.#firstClock !== undefined && !this.#isOffsetStated) this.#inferOffset(time);
    const clock = time - this.#offset + this.#restartShift;
    this.#firstClock ??= clock;
    this.#highestClock = Math.max(this.#highestClock, clock);
    this.last = { time, clock };
    return this.last;
  }

  /** Another program's capture shows a step back, but not how much time passed. Its last pause is the best guess. */
  #inferOffset(time: number): void {
    const elapsed = time - this.#offset + this.#restartShift - this.last.clock;
    if (elapsed < -MIN_CLOCK_STEP_MS) this.#offset += elapsed - this.#lastPause;
    else if (elapsed > MIN_PAUSE_MS) this.#lastPause = elapsed;
  }
}
