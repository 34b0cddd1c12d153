// The growth of one port's counters from sample to sample.
import { asPartial, type CounterReading, extend, type Growth, growthBetween, provesReset, UNKNOWN } from "./growth.ts";

/** How a counter has grown. */
export interface Change {
  /** Since the reading before. It is `unknown` if the counter was not read again. */
  last: Growth;
  /** Since the first reading. */
  total: Growth;
}

export interface PortConditions {
  /** The device was removed and added again since the sample before. */
  readded?: boolean;
  /** The link's speed in bytes a second, if it is known. */
  speed?: number;
}

interface History {
  first: CounterReading;
  /** The latest reading that had a value. */
  latest: CounterReading;
  total: Growth;
  /** Another counter of its group has proved a reset since that reading. */
  groupWasReset: boolean;
}

const NOT_YET_KNOWN: Change = { last: UNKNOWN, total: UNKNOWN };

function follow(reading: CounterReading, history: History, resetGroups: ReadonlySet<string>, readded: boolean): Change {
  history.groupWasReset ||= resetGroups.has(reading.group);
  if (reading.value === undefined) return { last: UNKNOWN, total: asPartial(history.total) };
  if (!readded && reading.clock <= history.latest.clock) return { last: UNKNOWN, total: history.total };
  const fell = reading.value < history.latest.value!;
  // Some of an adapter's counters outlive its driver and some do not, so nothing is known across a re-add.
  const last: Growth = readded
    ? { status: reading.kind === "gauge" ? "gauge" : "reset", amount: 0n, seconds: 0 }
    : growthBetween(history.latest, reading, history.groupWasReset || (resetGroups.size > 0 && fell));
  history.groupWasReset = false;
  history.latest = reading;
  history.total = extend(history.first, reading, history.total, last);
  return { last, total: history.total };
}

/** Follows the counters of one port through wraps, resets and failed reads. */
export class GrowthTracker {
  readonly #histories: Map<string, History> = new Map();

  /** The growth of each reading, in the same order. */
  update(readings: readonly CounterReading[], { readded = false }: PortConditions = {}): Change[] {
    const resetGroups = this.#resetGroups(readings);
    if (readded) this.#forgetUnreadable(readings);
    return readings.map((reading) => {
      const history = this.#histories.get(reading.id);
      if (history) return follow(reading, history, resetGroups, readded);
      if (reading.value !== undefined) {
        this.#histories.set(reading.id, { first: reading, latest: reading, total: UNKNOWN, groupWasReset: false });
      }
      return NOT_YET_KNOWN;
    });
  }

  #resetGroups(readings: readonly CounterReading[]): Set<string> {
    const groups = new Set<string>();
    for (const reading of readings) {
      const before = this.#histories.get(reading.id)?.latest;
      if (!before || reading.value === undefined || reading.clock <= before.clock) continue;
      if (provesReset(before, reading)) groups.add(reading.group);
    }
    return groups;
  }

  /** Counters that cannot be read now must not be compared with the old device later. */
  #forgetUnreadable(readings: readonly CounterReading[]): void {
    const readable = new Set(readings.filter(({ value }) => value !== undefined).map(({ id }) => id));
    for (const id of this.#histories.keys()) {
      if (!readable.has(id)) this.#histories.delete(id);
    }
  }
}
