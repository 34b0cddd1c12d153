// What is remembered of one counter between samples.
import {
  asImplausible,
  asPartial,
  type CounterReading,
  extend,
  type Growth,
  growthBetween,
  provesReset,
  UNKNOWN,
} from "./growth.ts";
import { isDip, isImpossible, isSpike, REASONS } from "./plausibility.ts";

/** How a counter has grown. */
export interface Change {
  /** Since the reading before. It is `unknown` if the counter was not read again. */
  last: Growth;
  /** Since the first reading, without whatever later proved wrong. */
  total: Growth;
  /** Why this reading's value cannot be true, if it cannot. It is then left out of the growth. */
  rejected?: string;
  /** The step before this one, where this reading shows that it was not what it seemed. */
  revised?: Growth;
  /** How much of that step's growth did not happen. */
  retracted?: bigint;
}

function isReadTogether(a: CounterReading, b: CounterReading): boolean {
  return a.clock === b.clock && a.maxAge === b.maxAge && a.readTime === b.readTime;
}

export class CounterHistory {
  /** The latest reading that was believed. */
  latest: CounterReading;
  /** The step that led to it. */
  step: Growth = UNKNOWN;
  /** Another counter of its group has proved a reset since that reading. */
  groupWasReset: boolean = false;
  readonly #first: CounterReading;
  #total: Growth = UNKNOWN;
  /** The reading and the total before that step, for as long as the step can be taken back. */
  #prior: CounterReading | undefined;
  #priorTotal: Growth = UNKNOWN;
  /** A reading since `latest` that was rejected. If the next one agrees with it, `latest` was the wrong one. */
  #suspect: CounterReading | undefined;
  #suspicion: string | undefined;
  #followsBadReading: boolean = false;
  #revised: Growth | undefined;
  #retracted: bigint | undefined;

  constructor(first: CounterReading) {
    this.#first = first;
    this.latest = first;
  }

  get hasSuspect(): boolean {
    return this.#suspect !== undefined;
  }

  /** When it was last read, believed or not. */
  get readAt(): number {
    return (this.#suspect ?? this.latest).clock;
  }

  /** Whether the latest step was a fall that looked like a reset. */
  get fell(): boolean {
    return this.#prior !== undefined && this.step.status === "reset" && provesReset(this.#prior, this.latest);
  }

  showsSpike(now: CounterReading): boolean {
    return this.#prior !== undefined && isSpike(this.#prior, this.latest, now);
  }

  showsDip(now: CounterReading, speed: number): boolean {
    return this.#prior !== undefined && isDip(this.#prior, this.latest, now, speed);
  }

  /** Whether it rose to `now` faster than it can, also from a reading that was rejected. */
  risesTooFast(now: CounterReading, speed: number): boolean {
    const from = this.#agreesWithSuspect(now, speed) ? this.#suspect! : this.latest;
    return now.value! > from.value! && isImpossible(from, now, now.value! - from.value!, speed);
  }

  /** Forgets the latest reading, which the one after it has shown to be wrong. */
  takeBack(): void {
    this.#revised = asImplausible({ ...this.step, amount: 0n }, REASONS.takenBack);
    this.#retracted = this.step.amount;
    this.latest = this.#prior!;
    this.#total = asImplausible(this.#priorTotal, REASONS.takenBack);
    this.#prior = undefined;
    this.#followsBadReading = true;
  }

  /** Measures the latest step again, since the reset that another counter seemed to prove did not happen. */
  undoGroupReset(speed: number): void {
    this.groupWasReset = false;
    if (!this.#prior || this.step.status !== "reset") return;
    this.step = growthBetween(this.#prior, this.latest, false, speed);
    this.#revised = this.step;
    this.#total = extend(this.#first, this.latest, this.#priorTotal, this.step, speed);
  }

  unread(): Change {
    return { last: UNKNOWN, total: asPartial(this.#total) };
  }

  unchanged(): Change {
    return { last: UNKNOWN, total: this.#total, rejected: this.#suspect && this.#suspicion };
  }

  reject(now: CounterReading, reason: string): Change {
    this.#suspect = now;
    this.#suspicion = reason;
    this.#prior = undefined;
    this.#total = asImplausible(this.#total, reason);
    const last: Growth = { status: "implausible", amount: 0n, seconds: (now.clock - this.latest.clock) / 1000, reason };
    return this.#withRevision({ last, total: this.#total, rejected: reason });
  }

  /** Some of an adapter's counters outlive its driver and some do not, so nothing is known across a re-add. */
  restart(now: CounterReading, speed: number): Change {
    const change = this.#record(
      now,
      { status: now.kind === "gauge" ? "gauge" : "reset", amount: 0n, seconds: 0 },
      speed,
    );
    this.#prior = undefined;
    return change;
  }

  /** `portWasReset`: some counter of the port proved a reset in this step, so that a fall is no wrap. */
  accept(now: CounterReading, portWasReset: boolean, speed: number): Change {
    if (this.#agreesWithSuspect(now, speed)) this.latest = this.#suspect!;
    const wasReset = this.groupWasReset || (portWasReset && now.value! < this.latest.value!);
    const step = growthBetween(this.latest, now, wasReset, speed);
    return this.#record(now, this.#followsBadReading ? asImplausible(step, REASONS.afterBadReading) : step, speed);
  }

  /** Whether it has never grown nor been in doubt. */
  get isIdle(): boolean {
    return this.#total.status === "exact" && this.#total.amount === 0n && this.#prior !== undefined;
  }

  /** Whether it is of the group of `other`, and was first and last read together with it. */
  keepsPaceWith(other: CounterHistory): boolean {
    return this.latest.group === other.latest.group && isReadTogether(this.latest, other.latest) &&
      isReadTogether(this.#first, other.#first);
  }

  fallsTo(now: CounterReading): boolean {
    return now.value! < this.latest.value! && now.kind !== "gauge";
  }

  /** Takes over the steps of another idle counter. `prior` and `latest` are its own last two readings. */
  catchUpWith(other: CounterHistory, prior: CounterReading, latest: CounterReading): void {
    this.#prior = prior;
    this.#priorTotal = other.#priorTotal;
    this.#total = other.#total;
    this.latest = latest;
    this.step = other.step;
  }

  #agreesWithSuspect(now: CounterReading, speed: number): boolean {
    const suspect = this.#suspect;
    return suspect !== undefined && now.value! >= suspect.value! &&
      !isImpossible(suspect, now, now.value! - suspect.value!, speed);
  }

  #record(now: CounterReading, step: Growth, speed: number): Change {
    this.#prior = this.latest;
    this.#priorTotal = this.#total;
    this.#total = extend(this.#first, now, this.#total, step, speed);
    this.latest = now;
    this.step = step;
    this.groupWasReset = false;
    this.#suspect = undefined;
    this.#followsBadReading = false;
    return this.#withRevision({ last: step, total: this.#total });
  }

  #withRevision(change: Change): Change {
    if (!this.#revised) return change;
    const revised = { ...change, revised: this.#revised, retracted: this.#retracted };
    this.#revised = undefined;
    this.#retracted = undefined;
    return revised;
  }
}
