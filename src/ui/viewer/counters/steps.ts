import type { Range } from "../widgets/time-chart.ts";
import { Numbers } from "../worker/numbers.ts";

/** What a counter did between two readings. */
export interface Step {
  /** When the later reading was taken. */
  time: number;
  /** Undefined where the later reading was not believed. */
  value: bigint | undefined;
  amount: bigint;
  /** NaN is unknown. */
  rate: number;
  isLowerBound: boolean;
}

/** What some steps add up to. */
export interface StepSum {
  growth: bigint;
  isLowerBound: boolean;
  /** Undefined if none has a rate. */
  peak: number | undefined;
}

const LOW_BITS = 32;

/** A rising list of integers too large for a number, each in two halves. */
class Totals {
  last = 0n;
  readonly #high = new Numbers();
  readonly #low = new Numbers();

  add(amount: bigint): void {
    this.last += amount;
    this.#high.push(Number(this.last >> BigInt(LOW_BITS)));
    this.#low.push(Number(BigInt.asUintN(LOW_BITS, this.last)));
  }

  get(index: number): bigint {
    return (BigInt(this.#high.get(index)) << BigInt(LOW_BITS)) + BigInt(this.#low.get(index));
  }

  rose(index: number): boolean {
    return this.#low.get(index) !== this.#low.get(index - 1) || this.#high.get(index) !== this.#high.get(index - 1);
  }
}

/** How many numbers of a rising list are at most `limit`. */
function countUpTo(list: Numbers, limit: number): number {
  const position = list.search(limit);
  return position < list.length && list.get(position) === limit ? position + 1 : position;
}

function repeats(step: Step, before: Step): boolean {
  return step.amount === 0n && before.amount === 0n && step.value === before.value &&
    Object.is(step.rate, before.rate) && step.isLowerBound === before.isLowerBound;
}

/** The repeats of a step in which nothing changed are merged, so a quiet counter costs nothing however long it is read. */
export class Steps {
  /** When each ended. The first is only a reading: it has no start and no growth. */
  readonly times = new Numbers();
  readonly rates = new Numbers();
  readonly #totals = new Totals();
  /** The positions of the merged repeats, and of the steps whose amount is only a lower bound. */
  readonly #repeats = new Numbers();
  readonly #lowerBounds = new Numbers();
  /** By how much the value exceeds the total, from each of these positions on. That changes at a reset or a wrap. */
  readonly #offsetPositions = new Numbers();
  readonly #offsets: (bigint | undefined)[] = [];
  #latest: Step | undefined;

  get length(): number {
    return this.times.length;
  }

  /** When the counter was last read. */
  get end(): number {
    return this.times.get(this.length - 1);
  }

  add(step: Step): void {
    const index = this.length, isRepeat = index > 1 && repeats(step, this.#latest!);
    this.#latest = step;
    if (isRepeat && this.#isRepeat(index - 1)) return this.times.set(index - 1, step.time);
    if (isRepeat) this.#repeats.push(index);
    if (step.isLowerBound) this.#lowerBounds.push(index);
    this.times.push(step.time);
    this.rates.push(step.rate);
    this.#totals.add(step.amount);
    const offset = step.value === undefined ? undefined : step.value - this.#totals.last;
    if (index > 0 && offset === this.#offsets.at(-1)) return;
    this.#offsetPositions.push(index);
    this.#offsets.push(offset);
  }

  value(index: number): bigint | undefined {
    const offset = this.#offsets[countUpTo(this.#offsetPositions, index) - 1];
    return offset === undefined ? undefined : offset + this.#totals.get(index);
  }

  /** As the last reading up to `time` had it. */
  valueAt(time: number): bigint | undefined {
    return this.value(countUpTo(this.times, time) - 1);
  }

  /** Of the steps that ended within the range. Undefined if none did. */
  sum(range: Range): StepSum | undefined {
    const [first, last] = this.#within(range);
    if (first > last) return undefined;
    let peak = -Infinity;
    for (let index = first; index <= last; index++) if (this.rates.get(index) > peak) peak = this.rates.get(index);
    return {
      growth: this.#totals.get(last) - this.#totals.get(first - 1),
      isLowerBound: countUpTo(this.#lowerBounds, last) > countUpTo(this.#lowerBounds, first - 1),
      peak: peak < 0 ? undefined : peak,
    };
  }

  /** Those of them in which it grew, each from one reading to the next. */
  rises(range: Range): Range[] {
    const [first, last] = this.#within(range), rises: Range[] = [];
    for (let index = first; index <= last; index++) {
      if (this.#totals.rose(index)) rises.push([this.times.get(index - 1), this.times.get(index)]);
    }
    return rises;
  }

  #isRepeat(index: number): boolean {
    return countUpTo(this.#repeats, index) > countUpTo(this.#repeats, index - 1);
  }

  /** The first and the last position. Merged repeats count even if the last of them ended later. */
  #within([start, end]: Range): [first: number, last: number] {
    const next = countUpTo(this.times, end);
    return [Math.max(1, countUpTo(this.times, start)), this.#isRepeat(next) ? next : next - 1];
  }
}
