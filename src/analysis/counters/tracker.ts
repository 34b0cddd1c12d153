// Follows every port's counters and standard totals through successive samples.
import { asPartial, type Growth, moreDoubtful, UNKNOWN } from "../sampling/growth.ts";
import { type Change, GrowthTracker } from "../sampling/growth-tracker.ts";
import { PortIdentities, type PortIdentity } from "../sampling/identity.ts";
import { inBaseUnit } from "./join.ts";
import { type Counter, type Direction, DIRECTIONS, type PortSample, type Sample } from "./types.ts";

export type { Change };

export type TrackedCounter = Counter & Change;

export interface TrackedPort extends Omit<PortSample, "key" | "counters" | "traffic">, PortIdentity {
  /** False if the latest sample lacks it; the rest is then as it was last seen. */
  present: boolean;
  /** Set in the step in which it happened. */
  renamedFrom?: string;
  counters: TrackedCounter[];
  /** In bytes or packets; `unknown` where the port has no such counter. */
  traffic: Record<Direction, Change & { value?: bigint }>;
}

interface Track {
  port: TrackedPort;
  growth: GrowthTracker;
}

/** The share of the link's speed that a growth in bytes used. */
export function utilisation({ speed }: { speed?: number }, { rate }: Growth): number | undefined {
  return speed === undefined || rate === undefined ? undefined : rate / speed;
}

/** The growth of a standard total, in bytes or packets, from that of its counters. */
function sumOf(parts: readonly TrackedCounter[], span: keyof Change): Growth {
  const sum: Growth = { status: "exact", amount: 0n, seconds: 0, rate: 0 };
  for (const part of parts) {
    const { status, amount, seconds, rate } = part[span];
    sum.status = moreDoubtful(sum.status, status);
    sum.amount += inBaseUnit(part, amount);
    sum.seconds = Math.max(sum.seconds, seconds);
    sum.rate = rate === undefined || sum.rate === undefined
      ? undefined
      : sum.rate + rate * Number(inBaseUnit(part, 1n));
  }
  return parts.length === 0 || sum.status === "unknown" ? UNKNOWN : sum;
}

function followTraffic(traffic: PortSample["traffic"], counters: readonly TrackedCounter[]): TrackedPort["traffic"] {
  const followed: Partial<TrackedPort["traffic"]> = {};
  for (const direction of DIRECTIONS) {
    const { value, parts = [] } = traffic[direction] ?? {};
    const tracked = parts.map(({ id }) => counters.find((counter) => counter.id === id)!);
    followed[direction] = { value, last: sumOf(tracked, "last"), total: sumOf(tracked, "total") };
  }
  return followed as TrackedPort["traffic"];
}

function followPort(sample: PortSample, identity: PortIdentity, before: Track | undefined): Track {
  const { key: _, counters: readings, traffic, ...link } = sample;
  const growth = before?.growth ?? new GrowthTracker();
  const changes = growth.update(readings, { readded: identity.readded, speed: link.speed });
  const counters = readings.map((counter, i): TrackedCounter => ({ ...counter, ...changes[i] }));
  const port: TrackedPort = {
    ...link,
    ...identity,
    present: true,
    renamedFrom: before?.port.device === link.device ? undefined : before?.port.device,
    counters,
    traffic: followTraffic(traffic, counters),
  };
  return { port, growth };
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
