// The growth of one port's counters from sample to sample. docs/growth.md explains the rules.
import { groupBy } from "../../base/group-by.ts";
import { type Change, CounterHistory } from "./counter-history.ts";
import { type CounterReading, provesReset, UNKNOWN } from "./growth.ts";
import { IdleCounters, type ReadingList } from "./idle-counters.ts";
import { isAtCeiling, MAX_LINK_SPEED, readsAllOnes, REASONS } from "./plausibility.ts";

export type { Change };

export interface PortConditions {
  /** The device was removed and added again since the sample before. */
  readded?: boolean;
  /** The link's speed in bytes a second, if it is known and limits the traffic. */
  speed?: number;
}

/** A step in which the idle counters stayed idle. */
export interface QuietStep {
  /** The counters that were followed: all that are not idle, and one of each group of those that are. */
  positions: readonly number[];
  changeAt(position: number): Change;
}

/** A counter whose value is not the one that it had before. */
interface Move {
  now: CounterReading;
  history: CounterHistory;
}

const NOT_YET_KNOWN: Change = { last: UNKNOWN, total: UNKNOWN };
const FIRST_IS_ALL_ONES: Change = { ...NOT_YET_KNOWN, rejected: REASONS.allOnes };

/** So many narrow counters do not fill up within one step, but a register that reads all ones looks as if they had. */
const SUSPICIOUS_SATURATIONS: number = 3;

function movesOf(readings: readonly CounterReading[], histories: readonly (CounterHistory | undefined)[]): Move[] {
  const moves: Move[] = [];
  readings.forEach((now, i) => {
    const history = histories[i];
    if (!history || now.value === undefined || now.value === history.latest.value || now.kind === "gauge") return;
    if (now.clock > history.readAt && !readsAllOnes(now, history.latest)) moves.push({ now, history });
  });
  return moves;
}

/** Takes back a fall that proved no reset: it looked like a wrap, or no table has the counter. */
function takeBackLoneDips(moves: readonly Move[], speed: number): void {
  for (const { now, history } of moves) {
    const isLone = history.step.status === "wrapped" || now.unit === "unknown";
    if (isLone && history.showsDip(now, speed)) history.takeBack();
  }
}

/** Takes back a rise, if every counter of its group that falls now only returns to where it was. */
function takeBackSpikes(moves: readonly Move[]): void {
  const falls = moves.filter(({ now, history }) => now.value! < history.latest.value!);
  if (falls.length === 0) return;
  for (const group of groupBy(falls, ({ now }) => now.group).values()) {
    const spikes = group.filter(({ now, history }) => history.showsSpike(now));
    const wasReset = group.some((move) => !spikes.includes(move) && provesReset(move.history.latest, move.now));
    if (wasReset) continue;
    for (const { history } of spikes) history.takeBack();
  }
}

/** A register that reads all ones spares none of its narrow counters, as a cable that is truly bad does. */
function isSpared(other: CounterReading, filled: CounterReading): boolean {
  return other.group === filled.group && other.bits < 32 && other.value !== undefined && !isAtCeiling(other);
}

/** The readings that cannot be true, each with the reason. */
function rejections(
  readings: readonly CounterReading[],
  moves: readonly Move[],
  speed: number,
): Map<CounterReading, string> {
  const rejected = new Map<CounterReading, string>();
  for (const { now, history } of moves) {
    if (!history.risesTooFast(now, speed)) continue;
    rejected.set(now, REASONS.tooFast);
    if (history.latest.value !== 0n || history.hasSuspect) continue;
    // If that zero was wrong, then so may be the others that were read with it.
    for (const other of moves) {
      const wasZeroToo = other.now.group === now.group && other.history.latest.value === 0n;
      if (wasZeroToo && !rejected.has(other.now)) rejected.set(other.now, REASONS.afterBadReading);
    }
  }
  const filled = moves.filter(({ now, history }) => now.bits < 32 && isAtCeiling(now) && !history.hasSuspect);
  if (filled.length >= SUSPICIOUS_SATURATIONS && !readings.some((other) => isSpared(other, filled[0].now))) {
    for (const { now } of filled) rejected.set(now, REASONS.allOnes);
  }
  return rejected;
}

function groupsWithReset(moves: readonly Move[]): string[] {
  return moves.filter(({ now, history }) => provesReset(history.latest, now)).map(({ now }) => now.group);
}

/** Follows the counters of one port through wraps, resets, failed reads and wrong readings. */
export class GrowthTracker {
  readonly #histories: Map<string, CounterHistory> = new Map();
  #idle: IdleCounters | undefined;
  /** The fastest that the link has been. A step may have begun before it slowed down. */
  #topSpeed: number | undefined;
  /** The groups in which a fall that looked like a reset may yet be taken back. */
  readonly #resetGroups: Set<string> = new Set();

  /** The growth of each reading, in the same order. */
  update(readings: readonly CounterReading[], conditions: PortConditions = {}): Change[] {
    const { readded = false } = conditions;
    this.#idle?.catchUp();
    this.#idle = undefined;
    if (readded) this.#forgetUnreadable(readings);
    return this.#follow(readings, this.#historiesOf(readings), readded, this.#speedLimit(conditions));
  }

  /** Finds the idle counters for `updateQuietly`. `update` has just taken `readings`, which are those of `list`. */
  findIdle(list: ReadingList, readings: readonly CounterReading[]): void {
    const idle = new IdleCounters(list, this.#historiesOf(readings));
    if (!idle.isEmpty && this.#resetGroups.size === 0) this.#idle = idle;
  }

  /** Like `update`, at no cost for the idle counters. Returns undefined if the step needs `update` after all. */
  updateQuietly(list: ReadingList, conditions: PortConditions): QuietStep | undefined {
    const idle = this.#idle;
    const readings = conditions.readded ? undefined : idle?.select(list);
    if (!idle || !readings) return undefined;
    const changes = this.#follow(readings, idle.followed, false, this.#speedLimit(conditions));
    return { positions: idle.positions, changeAt: (position) => changes[idle.standIns[position]] };
  }

  #historiesOf(readings: readonly CounterReading[]): (CounterHistory | undefined)[] {
    return readings.map(({ id }) => this.#histories.get(id));
  }

  #speedLimit({ speed }: PortConditions): number {
    if (speed !== undefined) this.#topSpeed = Math.max(this.#topSpeed ?? 0, speed);
    return this.#topSpeed ?? MAX_LINK_SPEED;
  }

  #follow(
    readings: readonly CounterReading[],
    histories: readonly (CounterHistory | undefined)[],
    readded: boolean,
    speed: number,
  ): Change[] {
    const moves = readded ? [] : movesOf(readings, histories);
    for (const group of this.#resetGroups) this.#takeBackDips(group, moves, speed);
    takeBackLoneDips(moves, speed);
    takeBackSpikes(moves);
    const rejected = rejections(readings, moves, speed);
    const resetGroups = groupsWithReset(moves);
    for (const group of resetGroups) this.#resetGroups.add(group);

    return readings.map((now, i) => {
      const history = histories[i];
      if (!history) return this.#begin(now);
      if (resetGroups.includes(now.group)) history.groupWasReset = true;
      if (now.value === undefined) return history.unread();
      if (readded) return history.restart(now, speed);
      if (now.clock <= history.readAt) return history.unchanged();
      const reason = readsAllOnes(now, history.latest)
        ? REASONS.allOnes
        : rejected.size > 0
        ? rejected.get(now)
        : undefined;
      return reason ? history.reject(now, reason) : history.accept(now, resetGroups.length > 0, speed);
    });
  }

  #begin(reading: CounterReading): Change {
    if (readsAllOnes(reading)) return FIRST_IS_ALL_ONES;
    if (reading.value !== undefined) this.#histories.set(reading.id, new CounterHistory(reading));
    return NOT_YET_KNOWN;
  }

  /** Takes back a reset, if every counter of the group that fell has now returned to where it was. */
  #takeBackDips(group: string, moves: readonly Move[], speed: number): void {
    const members = [...this.#histories.values()].filter(({ latest }) => latest.group === group);
    const fallen = members.filter((history) => history.fell);
    if (fallen.length === 0) {
      this.#resetGroups.delete(group);
      return;
    }
    const hasReturned = (history: CounterHistory): boolean =>
      moves.some((move) => move.history === history && history.showsDip(move.now, speed));
    if (!fallen.every(hasReturned)) return;
    for (const history of fallen) history.takeBack();
    for (const history of members) history.undoGroupReset(speed);
  }

  /** Counters that cannot be read now must not be compared with the old device later. */
  #forgetUnreadable(readings: readonly CounterReading[]): void {
    const readable = readings.filter((reading) => reading.value !== undefined && !readsAllOnes(reading));
    const ids = new Set(readable.map(({ id }) => id));
    for (const id of this.#histories.keys()) {
      if (!ids.has(id)) this.#histories.delete(id);
    }
  }
}
