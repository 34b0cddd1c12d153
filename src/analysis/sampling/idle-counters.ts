// Most counters never move. Of those that are read together, one is followed and stands in for the others.
import type { CounterHistory } from "./counter-history.ts";
import type { CounterReading } from "./growth.ts";

/** A port's readings, which can be compared with earlier ones without making an object of each. */
export interface ReadingList {
  at(position: number): CounterReading;
  /** Counters with the same number are always read at the same time. */
  batchAt(position: number): number;
  /** Whether it has the same counters as `earlier`, and those at `positions` have the same values. */
  repeats(earlier: this, positions: readonly number[]): boolean;
}

/** Holds for as long as a port has the same counters, the idle ones stay idle, and none of the others falls. */
export class IdleCounters {
  /** Where the followed counters are among the readings, and their histories. */
  readonly positions: number[] = [];
  readonly followed: (CounterHistory | undefined)[] = [];
  /** For each reading, the index in `followed` of itself or of its stand-in. */
  readonly standIns: number[] = [];
  readonly #histories: readonly (CounterHistory | undefined)[];
  readonly #idlePositions: number[] = [];
  /** The indexes in `followed` of the counters that are idle themselves. */
  readonly #idleFollowed: number[] = [];
  #latest: ReadingList;
  /** Undefined until a step has passed the idle counters by. */
  #prior: ReadingList | undefined;

  /** `histories` have just taken `readings`. */
  constructor(readings: ReadingList, histories: readonly (CounterHistory | undefined)[]) {
    this.#histories = histories;
    this.#latest = readings;
    histories.forEach((history, position) => {
      const isIdle = history?.latest === readings.at(position) && history.isIdle;
      const canStandIn = (index: number): boolean =>
        readings.batchAt(this.positions[index]) === readings.batchAt(position) &&
        history!.keepsPaceWith(this.followed[index]!);
      let standIn = isIdle ? this.#idleFollowed.find(canStandIn) : undefined;
      if (standIn === undefined) {
        standIn = this.followed.push(history) - 1;
        this.positions.push(position);
        if (isIdle) this.#idleFollowed.push(standIn);
      }
      this.standIns.push(standIn);
      if (isIdle) this.#idlePositions.push(position);
    });
  }

  get isEmpty(): boolean {
    return this.#idlePositions.length === 0;
  }

  /** The readings of the followed counters, or undefined if this step concerns the others too. */
  select(readings: ReadingList): CounterReading[] | undefined {
    if (!readings.repeats(this.#latest, this.#idlePositions)) return undefined;
    const selected = this.positions.map((position) => readings.at(position));
    const isOrdinary = (now: CounterReading, index: number): boolean =>
      now.value === undefined || this.followed[index]?.fallsTo(now) === false;
    const wasReadAgain = (index: number): boolean => selected[index].clock > this.followed[index]!.readAt;
    if (!selected.every(isOrdinary) || !this.#idleFollowed.every(wasReadAgain)) return undefined;
    this.#prior = this.#latest;
    this.#latest = readings;
    return selected;
  }

  /** Brings the histories that were passed by up to date. */
  catchUp(): void {
    if (!this.#prior) return;
    for (const position of this.#idlePositions) {
      const standIn = this.followed[this.standIns[position]]!;
      this.#histories[position]!.catchUpWith(standIn, this.#prior.at(position), this.#latest.at(position));
    }
  }
}
