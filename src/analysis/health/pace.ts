import { SECONDS_PER, type ThresholdLimit } from "./thresholds.ts";

/** One error in five seconds is 720 an hour, and also chance. This many are not. */
const ENOUGH_TO_PROJECT = 10;

/**
 * Holds one counter's rises against one limit. A rate is judged over the worst stretch as long as its unit, so that a
 * burst is not lost in the average of a long window.
 */
export class Pace {
  readonly #limit: ThresholdLimit;
  /** Milliseconds. */
  readonly #period: number;
  /** The rises of the latest period. */
  readonly #recent: { start: number; end: number; amount: number }[] = [];
  #sum = 0;
  #peak = 0;

  constructor(limit: ThresholdLimit) {
    this.#limit = limit;
    this.#period = limit.per && limit.per !== "%" ? SECONDS_PER[limit.per] * 1000 : Infinity;
  }

  /** The most within one period, or in all if the limit has none. */
  get peak(): number {
    return this.#peak;
  }

  /** A rise over the `seconds` up to `clock`. */
  add(amount: number, seconds: number, clock: number): void {
    this.#sum += amount;
    if (this.#period === Infinity) return void (this.#peak = this.#sum);
    this.#recent.push({ start: clock - seconds * 1000, end: clock, amount });
    while (this.#recent[0].end <= clock - this.#period) this.#sum -= this.#recent.shift()!.amount;
    const periods = Math.max(1, (clock - this.#recent[0].start) / this.#period);
    this.#peak = Math.max(this.#peak, this.#sum / periods);
  }

  /** `projected`: over, if the rest of a period goes on like the window. `too_soon`: the same, on too few rises. */
  verdict(windowSeconds: number): "over" | "projected" | "too_soon" | "within" {
    if (this.#peak > this.#limit.over) return "over";
    const share = windowSeconds * 1000 / this.#period;
    if (share === 0 || share >= 1 || this.#peak / share <= this.#limit.over) return "within";
    return this.#peak >= ENOUGH_TO_PROJECT ? "projected" : "too_soon";
  }
}
