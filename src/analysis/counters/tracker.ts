// Follows every port's counters and standard totals through successive samples.
import { asImplausible, asPartial, type Growth, moreDoubtful, UNKNOWN } from "../sampling/growth.ts";
import { type Change, GrowthTracker, type PortConditions } from "../sampling/growth-tracker.ts";
import { PortIdentities, type PortIdentity } from "../sampling/identity.ts";
import { RATE_TOLERANCE } from "../sampling/plausibility.ts";
import { isActive } from "../sampling/changes.ts";
import { type CounterList, counterListOf, inBaseUnit } from "./join.ts";
import { LazyList, withCounters } from "./lazy-list.ts";
import { type Counter, type Direction, DIRECTIONS, type PortSample, type Sample } from "./types.ts";

export type { Change };

export type TrackedCounter = Counter & Change;

export interface TrackedPort extends Omit<PortSample, "key" | "counters" | "traffic">, PortIdentity {
  /** False if the latest sample lacks it; the rest is then as it was last seen. */
  present: boolean;
  /** Set in the step in which it happened. */
  renamedFrom?: string;
  readonly counters: TrackedCounter[];
  /**
   * Those of `counters` that have ever grown or been in doubt, and at least one of each group of the others. It is far
   * cheaper to read at every sample.
   */
  followed: TrackedCounter[];
  /** The same counters are readable, saturated and superseded as at the sample before. If false, they may be too. */
  isSteady: boolean;
  /** In bytes or packets; `unknown` where the port has no such counter. */
  traffic: Record<Direction, Change & { value?: bigint }>;
}

const BYTES_PER_WORD: number = 4;

interface Track {
  port: TrackedPort;
  growth: GrowthTracker;
}

/** A port's counters after one step. */
interface Step {
  counters: LazyList<TrackedCounter>;
  followed: TrackedCounter[];
  positionOf(counter: Counter): number;
}

/** The share of the link's speed that a growth in bytes used. */
export function utilisation({ speed }: { speed?: number }, { rate }: Growth): number | undefined {
  if (speed === undefined || rate === undefined) return undefined;
  // Soft-RoCE can outrun its nominal speed, and a link can have been faster earlier in a window.
  return rate > speed * RATE_TOLERANCE ? undefined : rate / speed;
}

/** The growth of a standard total, in bytes or packets, from that of its counters. */
function sumOf(parts: readonly TrackedCounter[], growthOf: (part: TrackedCounter) => Growth): Growth {
  const sum: Growth = { status: "exact", amount: 0n, seconds: 0, rate: 0 };
  for (const part of parts) {
    const { status, amount, seconds, rate, reason } = growthOf(part);
    const scale = part.unit === "words" ? BYTES_PER_WORD : 1;
    sum.reason ??= reason;
    sum.status = moreDoubtful(sum.status, status);
    sum.amount += inBaseUnit(part, amount);
    sum.seconds = Math.max(sum.seconds, seconds);
    sum.rate = rate === undefined || sum.rate === undefined ? undefined : sum.rate + rate * scale;
  }
  return parts.length === 0 || sum.status === "unknown" ? UNKNOWN : sum;
}

/** The earlier step of a total, if a later reading has revised one of its counters. */
function revisedSum(parts: readonly TrackedCounter[]): Growth | undefined {
  if (!parts.some((part) => part.revised)) return undefined;
  const revised = parts.filter((part) => part.revised);
  const isKnown = revised.length === parts.length || revised.some((part) => part.revised!.status === "implausible");
  return isKnown ? sumOf(revised, (part) => part.revised!) : undefined;
}

function followTraffic(traffic: PortSample["traffic"], { counters, positionOf }: Step): TrackedPort["traffic"] {
  const followed: Partial<TrackedPort["traffic"]> = {};
  for (const direction of DIRECTIONS) {
    const { value, parts = [] } = traffic[direction] ?? {};
    const tracked = parts.map((part) => counters.at(positionOf(part)));
    const rejected = tracked.find((part) => part.rejected)?.rejected;
    followed[direction] = {
      value: rejected ? undefined : value,
      last: sumOf(tracked, ({ last }) => last),
      total: sumOf(tracked, ({ total }) => total),
      rejected,
      revised: revisedSum(tracked),
    };
  }
  return followed as TrackedPort["traffic"];
}

/** Every member is named, since this runs for each counter of each sample and a spread is several times slower. */
function withChange(counter: Counter, { last, total, rejected, revised, retracted }: Change): TrackedCounter {
  const { id, group, name, value, error, category, unit, meaning, bits, kind, supersededBy } = counter;
  const { side, fault, netdev, clock, maxAge, readTime } = counter;
  return {
    id,
    group,
    name,
    value,
    error,
    saturated: counter.saturated && !rejected,
    supersededBy,
    category,
    unit,
    meaning,
    bits,
    kind,
    clock,
    maxAge,
    readTime,
    side,
    fault,
    netdev,
    last,
    total,
    rejected,
    revised,
    retracted,
  };
}

/** A port does not lose all of its PMA's or its driver's counters by design, so those count as unreadable. */
function withVanished(found: Counter[], before: readonly Counter[]): Counter[] {
  if (found.length >= before.length) return found;
  const groups = new Set(found.map(({ group }) => group));
  const vanished = before.filter(({ group }) => group !== "cm" && group !== "netdev" && !groups.has(group));
  const error = "it is no longer there";
  return [...found, ...vanished.map((counter) => ({ ...counter, value: undefined, saturated: false, error }))];
}

function quietStep(list: CounterList, growth: GrowthTracker, conditions: PortConditions): Step | undefined {
  const step = growth.updateQuietly(list, conditions);
  if (!step) return undefined;
  const { slots, indexById } = list.layout;
  const counters = new LazyList(slots.length, (at) => withChange(list.at(at), step.changeAt(at)));
  return {
    counters,
    followed: step.positions.map((at) => counters.at(at)),
    positionOf: ({ id }) => indexById.get(id)!,
  };
}

function fullStep(
  sample: PortSample,
  before: Track | undefined,
  growth: GrowthTracker,
  conditions: PortConditions,
): Step {
  const readings = before && !conditions.readded
    ? withVanished(sample.counters, before.port.counters)
    : sample.counters;
  const changes = growth.update(readings, conditions);
  const list = counterListOf(sample);
  if (list && readings === sample.counters) growth.findIdle(list, readings);
  const counters = new LazyList(readings.length, (at) => withChange(readings[at], changes[at]));
  return { counters, followed: counters.all(), positionOf: (counter) => readings.indexOf(counter) };
}

function isInSameCondition(a: TrackedCounter, b: TrackedCounter): boolean {
  return (a.value === undefined) === (b.value === undefined) && a.rejected === b.rejected &&
    a.saturated === b.saturated && a.supersededBy === b.supersededBy;
}

function followPort(sample: PortSample, { id, readded }: PortIdentity, before: Track | undefined): Track {
  const growth = before?.growth ?? new GrowthTracker();
  // A port without a link reports a speed that means nothing.
  const conditions = { readded, speed: isActive(sample) && !sample.isSoftware ? sample.speed : undefined };
  const list = counterListOf(sample);
  const quiet = list && quietStep(list, growth, conditions);
  const step = quiet ?? fullStep(sample, before, growth, conditions);
  const { followed } = step;
  const earlier = before?.port.followed;
  // Every member is named, since a spread would make all the counters.
  const port = withCounters({
    id,
    readded,
    guid: sample.guid,
    device: sample.device,
    port: sample.port,
    state: sample.state,
    physicalState: sample.physicalState,
    linkLayer: sample.linkLayer,
    speed: sample.speed,
    netdev: sample.netdev,
    isRepresentor: sample.isRepresentor,
    isSoftware: sample.isSoftware,
    present: true,
    renamedFrom: before?.port.device === sample.device ? undefined : before?.port.device,
    followed,
    isSteady: quiet !== undefined && earlier?.length === followed.length &&
      followed.every((counter, i) => isInSameCondition(counter, earlier[i])),
    traffic: followTraffic(sample.traffic, step),
  }, step.counters);
  return { port, growth };
}

function asAbsent(port: TrackedPort): TrackedPort {
  if (!port.present) return port;
  const stopped = <Item extends Change>(item: Item): Item => ({
    ...item,
    last: UNKNOWN,
    total: asPartial(item.total),
    revised: undefined,
    retracted: undefined,
  });
  const traffic = { ...port.traffic };
  for (const direction of DIRECTIONS) traffic[direction] = stopped(traffic[direction]);
  const counters = port.counters.map(stopped);
  return {
    ...port,
    present: false,
    renamedFrom: undefined,
    readded: false,
    counters,
    followed: counters,
    isSteady: false,
    traffic,
  };
}

function revisePort(port: TrackedPort, next: TrackedPort | undefined): TrackedPort {
  if (!next?.followed.some(({ revised }) => revised)) return port;
  const revise = <Item extends Change>(item: Item, later: Change | undefined): Item => {
    if (!later?.revised) return item;
    if (later.revised.status !== "implausible") return { ...item, last: later.revised };
    const total = { ...item.total, amount: item.total.amount - item.last.amount + later.revised.amount };
    const { reason } = later.revised;
    return { ...item, last: later.revised, total: asImplausible(total, reason!), rejected: reason, saturated: false };
  };
  const traffic = { ...port.traffic };
  for (const direction of DIRECTIONS) traffic[direction] = revise(traffic[direction], next.traffic[direction]);
  const nextById = new Map(next.counters.map((counter) => [counter.id, counter]));
  const counters = port.counters.map((counter) => revise(counter, nextById.get(counter.id)));
  return { ...port, traffic, counters, followed: counters };
}

/** The ports of one sample, with the steps that the `next` sample revised. */
export function inHindsight(ports: readonly TrackedPort[], next: readonly TrackedPort[]): TrackedPort[] {
  const nextById = new Map(next.map((port) => [port.id, port]));
  return ports.map((port) => revisePort(port, nextById.get(port.id)));
}

/** Follows ports through successive samples. What it returns is never changed afterwards. */
export class CounterTracker {
  readonly #identities: PortIdentities = new PortIdentities();
  #tracks: Map<number, Track> = new Map();

  /** The ports of this sample in its order, then those that have gone. */
  update(sample: Sample): TrackedPort[] {
    const { present, absent } = this.#identities.update(sample.ports, sample.devices.map(({ name }) => name));
    const tracks = present.map((identity, i) => followPort(sample.ports[i], identity, this.#tracks.get(identity.id)));
    for (const id of absent) {
      const { port, growth } = this.#tracks.get(id)!;
      tracks.push({ port: asAbsent(port), growth });
    }
    this.#tracks = new Map(tracks.map((track) => [track.port.id, track]));
    return tracks.map(({ port }) => port);
  }
}
