import { asPartial, extend, type Growth, growthBetween, provesReset, sumOf, UNKNOWN } from "./growth.ts";
import { type Counter, type Direction, DIRECTIONS, type Group, type PortSample, type Sample } from "./types.ts";

export interface Change {
  /** Since the reading before. */
  last: Growth;
  /** Since the first reading. */
  total: Growth;
}

export type TrackedCounter = Counter & Change;

export interface TrackedPort extends Omit<PortSample, "key" | "counters" | "traffic"> {
  /** Stays through renames, and when the device is removed and added again. */
  id: number;
  /** False if the latest sample lacks it; the rest is then as it was last seen. */
  present: boolean;
  /** Set in the step in which it happened. */
  renamedFrom?: string;
  readded: boolean;
  counters: TrackedCounter[];
  /** In bytes or packets; `unknown` where the port has no such counter. */
  traffic: Record<Direction, Change & { value?: bigint }>;
}

interface History {
  first: Counter;
  /** The latest reading that had a value. */
  reading: Counter;
  total: Growth;
  /** Another counter of its group has proved a reset since that reading. */
  groupWasReset?: boolean;
}

interface Track {
  key: string;
  /** Its device was not even listed in some sample since it was last seen. */
  wasGone?: boolean;
  port: TrackedPort;
  histories: Map<string, History>;
}

/** Ports that have gone are remembered up to this number, so that churn does not grow memory. */
const MOST_ABSENT: number = 256;

/** The share of the link's speed that a growth in bytes used. */
export function utilisation({ speed }: { speed?: number }, { rate }: Growth): number | undefined {
  return speed === undefined || rate === undefined ? undefined : rate / speed;
}

function resetGroupsOf(counters: readonly Counter[], histories: ReadonlyMap<string, History>): Set<Group> {
  const groups = new Set<Group>();
  for (const counter of counters) {
    const before = histories.get(counter.id)?.reading;
    if (before && counter.value !== undefined && counter.clock > before.clock && provesReset(before, counter)) {
      groups.add(counter.group);
    }
  }
  return groups;
}

function follow(counter: Counter, history: History, resetGroups: ReadonlySet<Group>, readded: boolean): Change {
  history.groupWasReset ||= resetGroups.has(counter.group);
  if (counter.value === undefined) return { last: UNKNOWN, total: asPartial(history.total) };
  if (!readded && counter.clock <= history.reading.clock) return { last: UNKNOWN, total: history.total };
  const fell = counter.value < history.reading.value!;
  // Some of an adapter's counters outlive its driver and some do not, so nothing is known across a re-add.
  const last: Growth = readded
    ? { status: counter.kind === "gauge" ? "gauge" : "reset", amount: 0n, seconds: 0 }
    : growthBetween(history.reading, counter, history.groupWasReset || (resetGroups.size > 0 && fell));
  history.groupWasReset = false;
  history.reading = counter;
  history.total = extend(history.first, counter, history.total, last);
  return { last, total: history.total };
}

function followCounters(
  counters: readonly Counter[],
  histories: Map<string, History>,
  readded: boolean,
): TrackedCounter[] {
  const resetGroups = resetGroupsOf(counters, histories);
  if (readded) {
    // Those that cannot be read now must not be compared with the old device later.
    const readable = new Set(counters.filter(({ value }) => value !== undefined).map(({ id }) => id));
    for (const id of histories.keys()) if (!readable.has(id)) histories.delete(id);
  }
  return counters.map((counter) => {
    const history = histories.get(counter.id);
    if (!history && counter.value !== undefined) {
      histories.set(counter.id, { first: counter, reading: counter, total: UNKNOWN });
    }
    const { last, total } = history
      ? follow(counter, history, resetGroups, readded)
      : { last: UNKNOWN, total: UNKNOWN };
    return { ...counter, last, total };
  });
}

function followTraffic(traffic: PortSample["traffic"], counters: readonly TrackedCounter[]): TrackedPort["traffic"] {
  const tracked = ({ id }: Counter): TrackedCounter => counters.find((counter) => counter.id === id)!;
  return Object.fromEntries(DIRECTIONS.map((direction) => {
    const { value, parts = [] } = traffic[direction] ?? {};
    const last = sumOf(parts, (part) => tracked(part).last), total = sumOf(parts, (part) => tracked(part).total);
    return [direction, { value, last, total }];
  })) as TrackedPort["traffic"];
}

function asAbsent(port: TrackedPort): TrackedPort {
  if (!port.present) return port;
  const stopped = <Item extends Change>(item: Item): Item => ({ ...item, last: UNKNOWN, total: asPartial(item.total) });
  const traffic = { ...port.traffic };
  for (const direction of DIRECTIONS) traffic[direction] = stopped(traffic[direction]);
  return {
    ...port,
    present: false,
    renamedFrom: undefined,
    readded: false,
    counters: port.counters.map(stopped),
    traffic,
  };
}

/** Follows ports through successive samples. What it returns is never changed afterwards. */
export class CounterTracker {
  #tracks: Track[] = [];
  #nextId: number = 0;

  /** The ports of this sample in its order, then those that have gone. */
  update(sample: Sample): TrackedPort[] {
    const unmatched = new Map(this.#tracks.map((track) => [track.key, track]));
    const take = (track: Track | undefined): Track | undefined => (track && unmatched.delete(track.key), track);
    const sameDevice = sample.ports.map(({ key }) => take(unmatched.get(key)));
    const predecessorOf = (port: PortSample, trait: "guid" | "device"): Track | undefined =>
      take(
        [...unmatched.values()].find(({ port: old }) =>
          port[trait] && old[trait] === port[trait] && old.port === port.port
        ),
      );
    const sameHardware = sample.ports.map((port, i) => sameDevice[i] ?? predecessorOf(port, "guid"));
    const present = sample.ports.map((port, i) =>
      this.#advance(sameHardware[i] ?? predecessorOf(port, "device"), port)
    );
    const absent = [...unmatched.values()].slice(0, MOST_ABSENT).map((track) => ({
      ...track,
      port: asAbsent(track.port),
      wasGone: track.wasGone || !sample.devices.some(({ name }) => name === track.port.device),
    }));
    this.#tracks = [...present, ...absent];
    return this.#tracks.map(({ port }) => port);
  }

  #advance(track: Track | undefined, { key, counters: read, traffic, ...link }: PortSample): Track {
    const histories = track?.histories ?? new Map<string, History>();
    const readded = track !== undefined && (track.key !== key || track.wasGone === true);
    const counters = followCounters(read, histories, readded);
    const port: TrackedPort = {
      ...link,
      id: track?.port.id ?? this.#nextId++,
      present: true,
      renamedFrom: track?.port.device === link.device ? undefined : track?.port.device,
      readded,
      counters,
      traffic: followTraffic(traffic, counters),
    };
    return { key, port, histories };
  }
}
