import type { Range } from "../widgets/time-chart.ts";
import { Numbers } from "../worker/numbers.ts";

/** What a counter did between two readings. */
export interface Step {
  /** When the later reading was taken, and when its sample was complete. */
  time: number;
  moment: number;
  /** Undefined where the later reading was not believed. */
  value: bigint | undefined;
  amount: bigint;
  /** NaN is unknown. */
  rate: number;
  isLowerBound: boolean;
}

const LOW_BITS = 32n;

/** Integers too large for a number, in two halves. */
class Integers {
  readonly #high = new Numbers();
  readonly #low = new Numbers();

  push(value: bigint | undefined): void {
    this.#high.push(value === undefined ? NaN : Number(value >> LOW_BITS));
    this.#low.push(Number(BigInt.asUintN(Number(LOW_BITS), value ?? 0n)));
  }

  get(index: number): bigint | undefined {
    const high = this.#high.get(index);
    return Number.isNaN(high) ? undefined : (BigInt(high) << LOW_BITS) + BigInt(this.#low.get(index));
  }
}

/** Steps in which nothing changed are merged, so a quiet counter costs nothing however long it is read. */
export class Steps {
  /** When each ended. The first is only a reading: it has no start and no growth. */
  readonly times = new Numbers();
  readonly rates = new Numbers();
  /** The first and the last of the samples that were merged into each. */
  readonly #firstMoments = new Numbers();
  readonly #lastMoments = new Numbers();
  readonly #values = new Integers();
  readonly #amounts = new Integers();
  readonly #lowerBounds = new Numbers();
  #latest: Step | undefined;

  get length(): number {
    return this.times.length;
  }

  /** When the counter was last read. */
  get end(): number {
    return this.times.get(this.length - 1);
  }

  add(step: Step): void {
    const before = this.#latest;
    this.#latest = step;
    if (before && this.length > 1 && repeats(step, before)) {
      this.times.set(this.length - 1, step.time);
      this.#lastMoments.set(this.length - 1, step.moment);
      return;
    }
    this.times.push(step.time);
    this.rates.push(step.rate);
    this.#firstMoments.push(step.moment);
    this.#lastMoments.push(step.moment);
    this.#values.push(step.value);
    this.#amounts.push(step.amount);
    this.#lowerBounds.push(Number(step.isLowerBound));
  }

  get(index: number): Step {
    return {
      time: this.times.get(index),
      moment: this.#firstMoments.get(index),
      value: this.#values.get(index),
      amount: this.#amounts.get(index)!,
      rate: this.rates.get(index),
      isLowerBound: this.#lowerBounds.get(index) === 1,
    };
  }

  /** The positions of the steps that ended in a sample after `start`, and up to `end`. */
  *within([start, end]: Range): Generator<number> {
    const first = Math.max(1, countUpTo(this.#lastMoments, start));
    for (let index = first; index < this.length && this.#firstMoments.get(index) <= end; index++) yield index;
  }

  /** As the last sample up to `moment` had it. */
  valueAt(moment: number): bigint | undefined {
    const index = countUpTo(this.#firstMoments, moment) - 1;
    return index < 0 ? undefined : this.#values.get(index);
  }
}

function repeats(step: Step, before: Step): boolean {
  return step.amount === 0n && before.amount === 0n && step.value === before.value &&
    Object.is(step.rate, before.rate) && step.isLowerBound === before.isLowerBound;
}

/** How many numbers of a rising list are at most `limit`. */
export function countUpTo(list: Numbers, limit: number): number {
  let count = list.search(limit);
  while (count < list.length && list.get(count) === limit) count++;
  return count;
}
