// Every counter's history over a whole capture.
import { type Growth, isExact, UNKNOWN } from "../../../analysis/sampling/growth.ts";
import type { Change } from "../../../analysis/counters/tracker.ts";
import type { Category, Unit } from "../../../analysis/counters/types.ts";
import type { Range, Series } from "../widgets/time-chart.ts";
import { Numbers } from "../worker/numbers.ts";

/** The milliseconds by which the readings of one sample may differ. */
const SKEW = 500;

export interface CounterFacts extends Change {
  name: string;
  category: Category;
  unit: Unit;
  meaning?: string;
  value?: bigint;
  error?: string;
  saturated?: boolean;
  supersededBy?: string;
  kind?: string;
}

export interface Window {
  /** Undefined for a level, and without two readings. */
  growth?: bigint;
  /** A reset, saturation or a gap hides a part of the growth. */
  isLowerBound: boolean;
  peak?: number;
}

/** One counter. Steps in which nothing changed are merged, so a quiet counter costs nothing however long it is read. */
export class CounterLog {
  facts: CounterFacts;
  readonly resets: number[] = [];
  readonly saturations: Range[] = [];
  /** When each step ended. The first has no start, and no rate. */
  readonly #times = new Numbers();
  /** A rate, or for a gauge its level. NaN is unknown. */
  readonly #values = new Numbers();
  readonly #amounts = new Numbers();
  /** 1 where the amount is only a lower bound. */
  readonly #doubts = new Numbers();

  constructor(facts: CounterFacts) {
    this.facts = facts;
  }

  get isGauge(): boolean {
    return this.facts.kind === "gauge";
  }

  add(time: number, facts: CounterFacts): void {
    const wasSaturated = this.facts.saturated && this.#times.length > 0, last = this.#times.length - 1;
    this.facts = facts;
    const isNew = last < 0
      ? facts.value !== undefined && !facts.rejected
      : facts.last.status !== "unknown" && time > this.#times.get(last);
    if (!isNew) return;
    if (facts.last.status === "reset") this.resets.push(time);
    if (facts.saturated && wasSaturated) this.saturations.at(-1)![1] = time;
    else if (facts.saturated) this.saturations.push([time, time]);
    // A total can change its source, and then the first rate from the new one covers less than the whole step.
    const start = time - facts.last.seconds * 1000;
    if (last >= 0 && facts.last.rate !== undefined && start > this.#times.get(last) + SKEW) {
      this.#addStep(start, NaN, UNKNOWN);
    }
    this.#addStep(time, this.isGauge ? Number(facts.value) : facts.last.rate ?? NaN, facts.last);
  }

  /** Over the steps that end within the range. */
  window([start, end]: Range): Window {
    const window: Window = { isLowerBound: false };
    if (this.isGauge) return window;
    const next = this.#times.search(start), first = Math.max(1, this.#times.get(next) === start ? next + 1 : next);
    let step = first;
    for (; step < this.#times.length && this.#times.get(step - 1) < end; step++) {
      const isInside = this.#times.get(step) <= end, amount = this.#amounts.get(step), rate = this.#values.get(step);
      if (!isInside && amount > 0) break;
      window.growth = (window.growth ?? 0n) + BigInt(amount);
      window.isLowerBound ||= this.#doubts.get(step) === 1;
      if (rate >= (window.peak ?? 0)) window.peak = rate;
    }
    // A step's amount is rounded past 2^53, and the tracker's total is not.
    if (first === 1 && step === this.#times.length && step > 1) window.growth = this.facts.total.amount;
    return window;
  }

  /** The steps in which it grew. */
  rises(): Range[] {
    const ranges: Range[] = [];
    for (let step = 1; step < this.#times.length; step++) {
      if (this.#amounts.get(step) > 0) ranges.push([this.#times.get(step - 1), this.#times.get(step)]);
    }
    return ranges;
  }

  /** Bytes become bits, as links are rated. */
  series(label: string): Series {
    const scale = this.facts.unit === "bytes" ? 8 : 1, values = this.#values.toArray().map((value) => value * scale);
    // The line of the first rate needs a point to start from.
    const first = values.findIndex(Number.isFinite);
    if (first > 0) values[first - 1] = values[first];
    return { label, times: this.#times.toArray(), values };
  }

  #addStep(time: number, value: number, growth: Growth): void {
    const last = this.#times.length - 1, doubt = Number(!isExact(growth));
    const isSameAgain = last > 0 && growth.amount === 0n && this.#amounts.get(last) === 0 &&
      Object.is(value, this.#values.get(last)) && doubt === this.#doubts.get(last);
    if (isSameAgain) return this.#times.set(last, time);
    this.#times.push(time);
    this.#values.push(value);
    this.#amounts.push(Number(growth.amount));
    this.#doubts.push(doubt);
  }
}
