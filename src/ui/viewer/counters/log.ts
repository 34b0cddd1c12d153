// One counter's history over a whole capture.
import { isTrouble } from "../../../analysis/counters/meanings.ts";
import type { Change } from "../../../analysis/counters/tracker.ts";
import type { Category, Unit } from "../../../analysis/counters/types.ts";
import { LimitWatch, type Rise } from "../../../analysis/health/limit-watch.ts";
import { isExact } from "../../../analysis/sampling/growth.ts";
import type { Range, Series } from "../widgets/time-chart.ts";
import { Steps } from "./steps.ts";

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

export interface SampleTime {
  /** When the sample was complete. */
  moment: number;
  /** Whether `check` looks at it. It takes one sample a second, however many a capture has. */
  isJudged: boolean;
}

/** What a counter did from one sample to a later one, and how it stood at the later. */
export interface Window {
  /** Undefined for a level, and without two readings. */
  growth?: bigint;
  /** A reset, saturation or a gap hides a part of the growth. */
  isLowerBound: boolean;
  /** The highest rate between two samples. */
  stepPeak?: number;
  /** The same; but for an error counter, the highest rate over a second, as `check` gives it. */
  peak?: number;
  value?: bigint;
  isSaturated: boolean;
  wasReset: boolean;
  /** Why it has no value, or why a part of its growth has no rate. */
  problems: string[];
}

/** How a counter stood from a sample on. */
interface Condition {
  moment: number;
  isSaturated: boolean;
  /** Why it has no value. */
  fault: string | undefined;
}

export class CounterLog {
  /** As it was last seen. */
  facts: CounterFacts;
  readonly resets: { time: number; moment: number }[] = [];
  readonly saturations: Range[] = [];
  readonly #steps = new Steps();
  readonly #conditions: Condition[] = [];
  /** Why steps have no rate. */
  readonly #reasons: { moment: number; reason: string }[] = [];
  /** The rises from one of `check`'s samples to the next, and the one that is under way. */
  readonly #judgedRises: (Rise & { span: Range })[] = [];
  #unjudged = { amount: 0, seconds: 0, since: -Infinity };

  constructor(facts: CounterFacts) {
    this.facts = facts;
  }

  get isGauge(): boolean {
    return this.facts.kind === "gauge";
  }

  /** `time` is that of the reading. */
  add(time: number, sample: SampleTime, facts: CounterFacts): void {
    const steps = this.#steps, wasSaturated = this.facts.saturated && steps.length > 0;
    this.facts = facts;
    this.#noteCondition(sample.moment, facts);
    const isNew = steps.length === 0
      ? facts.value !== undefined && !facts.rejected
      : facts.last.status !== "unknown" && time > steps.end;
    if (!isNew) return;
    if (facts.saturated && wasSaturated) this.saturations.at(-1)![1] = time;
    else if (facts.saturated) this.saturations.push([time, time]);
    this.#addStep(time, sample.moment, facts);
    if (isTrouble(facts.category)) this.#addJudged(time, sample, facts);
  }

  /** `range` runs from one sample to a later one. */
  window(range: Range): Window {
    const [start, end] = range, isWithin = ({ moment }: { moment: number }): boolean => moment > start && moment <= end;
    const { isSaturated = false, fault } = this.#conditions.findLast(({ moment }) => moment <= end) ?? {};
    const reasons = this.#reasons.filter(isWithin).map(({ reason }) => reason);
    const window: Window = {
      isLowerBound: fault !== undefined,
      value: fault ? undefined : this.#steps.valueAt(end),
      isSaturated,
      wasReset: this.resets.some(isWithin),
      problems: [...new Set(fault ? [fault, ...reasons] : reasons)],
    };
    const sum = this.isGauge ? undefined : this.#steps.sum(range);
    if (!sum) return window;
    return {
      ...window,
      growth: sum.growth,
      isLowerBound: window.isLowerBound || sum.isLowerBound,
      stepPeak: sum.peak,
      peak: sum.growth > 0n ? this.#judgedPeak(range) ?? sum.peak : sum.peak,
    };
  }

  /** The steps in which it grew, each from one reading to the next. */
  rises(range: Range = [-Infinity, Infinity]): Range[] {
    return this.#steps.rises(range);
  }

  /** Its rates, or a gauge's levels. Bytes become bits, as links are rated. */
  series(label: string): Series {
    const steps = this.#steps, times = steps.times.toArray();
    if (this.isGauge) return { label, times, values: times.map((_, i) => Number(steps.value(i))), isLevel: true };
    const scale = this.facts.unit === "bytes" ? 8 : 1;
    return { label, times, values: steps.rates.toArray().map((rate) => rate * scale) };
  }

  #noteCondition(moment: number, { value, error, rejected, saturated: isSaturated = false }: CounterFacts): void {
    const fault = rejected ?? (value === undefined ? error : undefined), before = this.#conditions.at(-1);
    if (before?.isSaturated === isSaturated && before.fault === fault) return;
    this.#conditions.push({ moment, isSaturated, fault });
  }

  #addStep(time: number, moment: number, { last, value, rejected }: CounterFacts): void {
    const steps = this.#steps;
    if (last.status === "reset") this.resets.push({ time, moment });
    if (last.reason) this.#reasons.push({ moment, reason: last.reason });
    // A total can change its source, and then the first rate from the new one covers less than the whole step.
    const start = time - last.seconds * 1000;
    if (steps.length > 0 && last.rate !== undefined && start > steps.end + SKEW) {
      steps.add({ time: start, value: steps.value(steps.length - 1), amount: 0n, rate: NaN, isLowerBound: true });
    }
    const { amount, rate = NaN } = last;
    steps.add({ time, value: rejected ? undefined : value, amount, rate, isLowerBound: !isExact(last) });
  }

  #addJudged(clock: number, { moment, isJudged }: SampleTime, { last }: CounterFacts): void {
    this.#unjudged.amount += Number(last.amount);
    this.#unjudged.seconds += last.seconds;
    if (!isJudged) return;
    const { amount, seconds, since } = this.#unjudged;
    if (amount > 0) this.#judgedRises.push({ amount, seconds, clock, span: [since, moment] });
    this.#unjudged = { amount: 0, seconds: 0, since: moment };
  }

  /** Undefined where the range holds no whole second in which it rose. */
  #judgedPeak([start, end]: Range): number | undefined {
    const watch = new LimitWatch({ over: 0, per: "s" });
    for (const rise of this.#judgedRises) if (rise.span[0] >= start && rise.span[1] <= end) watch.add(rise);
    return watch.peak || undefined;
  }
}
