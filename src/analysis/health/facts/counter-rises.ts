import { toNumber } from "../../../base/bigint.ts";
import { MAX_MTU } from "../../../protocol/schema/mtu.ts";
import { isTrouble } from "../../counters/meanings.ts";
import { thresholdNamesOf } from "../../counters/netdev.ts";
import type { PortChange } from "../../counters/port-watch.ts";
import type { TrackedCounter, TrackedPort } from "../../counters/tracker.ts";
import { isActive, isInactive } from "../../sampling/changes.ts";
import { isExact } from "../../sampling/growth.ts";
import { type Place, placeOf } from "../../verdict/finding.ts";
import { BURSTY_COUNTERS } from "../counter-thresholds.ts";
import { LimitWatch, type PacketTotals, type Rise } from "../limit-watch.ts";
import type { Fact, FactContext, Observation } from "../rule.ts";
import { type ActiveThreshold, type Threshold, thresholdsFor } from "../thresholds.ts";
import type { Trouble } from "../troubles.ts";

/** One thing that grew on a port: a counter, or the times that the port was seen to go down. */
export interface Grown {
  kind: Trouble;
  /** As it was last read. It is absent for flaps that only the port's state showed. */
  counter?: TrackedCounter;
  /** For those flaps, the state that the port went to. */
  state?: string;
  place: Place;
  amount: bigint;
  first: number;
  last: number;
  watches: { threshold: ActiveThreshold; watch: LimitWatch }[];
  unconfirmed?: UnconfirmedRise;
}

/** An adapter updates the counters in sysfs with a delay, so a step can hold events from just before it. */
const UPDATE_DELAY_MS = 50;
const OBSERVED_FLAPS = "state";

/** Follows how many packets a port has carried in one direction. */
class PacketFlow {
  total = 0;
  /** Packets a second at the latest exact reading. */
  rate: number | undefined;
  #clock: number | undefined;

  /** A step without a reading of its own is taken to be like the one before. */
  update({ traffic }: TrackedPort, direction: "transmit" | "receive", clock: number): void {
    const packets = traffic[direction === "transmit" ? "transmit_packets" : "receive_packets"].last;
    const bytes = traffic[direction === "transmit" ? "transmit_bytes" : "receive_bytes"].last;
    const measured = [packets, bytes].find((growth) => growth.seconds > 0 && (isExact(growth) || growth.amount > 0n));
    if (measured) {
      // A port that counts only bytes is taken to send full packets.
      this.rate = toNumber(measured.amount) / measured.seconds / (measured === bytes ? MAX_MTU : 1);
    }
    const seconds = this.#clock === undefined ? measured?.seconds ?? 0 : (clock - this.#clock) / 1000;
    this.total += (this.rate ?? 0) * seconds;
    this.#clock = clock;
  }

  totalsOver(seconds: number): PacketTotals | undefined {
    return this.rate ? { before: this.total - this.rate * seconds, after: this.total } : undefined;
  }
}

/** A rise waits for the counter's next reading, which may show that it did not happen. */
interface UnconfirmedRise {
  rise: Rise;
  packets: PacketTotals | undefined;
  time: number;
}

class PortRises {
  /** By counter. It is null for one that nothing is to be said of. */
  readonly grown = new Map<string, Grown | null>();
  readonly sent = new PacketFlow();
  readonly received = new PacketFlow();

  packetsFor(counter: TrackedCounter): PacketTotals | undefined {
    const [own, other] = counter.side === "receiver" ? [this.received, this.sent] : [this.sent, this.received];
    return own.totalsOver(counter.last.seconds) ?? other.totalsOver(counter.last.seconds);
  }
}

/** Undefined if all its thresholds are off. */
function begin(
  port: TrackedPort,
  kind: Trouble,
  thresholds: readonly ActiveThreshold[] | undefined,
  steadySteps?: number,
): Grown | undefined {
  const watches = thresholds?.map((threshold) => ({ threshold, watch: new LimitWatch(threshold.limit, steadySteps) }));
  return watches && { kind, place: placeOf(port), amount: 0n, first: 0, last: 0, watches };
}

function confirm(grown: Grown, { rise, packets, time }: UnconfirmedRise, amount: bigint): void {
  if (amount <= 0n) return;
  if (grown.amount === 0n) grown.first = time;
  grown.last = time;
  grown.amount += amount;
  rise.amount = toNumber(amount);
  for (const { watch } of grown.watches) watch.add(rise, packets);
}

/** Confirms the latest rise of a counter, but for the part that did not happen. */
function settle(grown: Grown | null | undefined, retracted: bigint = 0n): void {
  if (!grown?.unconfirmed) return;
  confirm(grown, grown.unconfirmed, grown.counter!.last.amount - retracted);
  grown.unconfirmed = undefined;
}

/** What the error and congestion counters did in the window, held against their thresholds. */
export class CounterRises implements Fact {
  readonly #thresholds: readonly Threshold[];
  readonly #byPort = new Map<number, PortRises>();

  constructor({ settings }: FactContext) {
    this.#thresholds = settings.thresholds;
  }

  /** For each port, what grew on it. */
  get byPort(): Grown[][] {
    const hasGrown = (grown: Grown | null): grown is Grown => grown !== null && grown.amount > 0n;
    return [...this.#byPort.values()].map(({ grown }) => [...grown.values()].filter(hasGrown));
  }

  observe({ ports, changes, sample: { time, clock } }: Observation): void {
    for (const port of ports) {
      const rises = this.#risesOf(port);
      rises.sent.update(port, "transmit", clock);
      rises.received.update(port, "receive", clock);
      for (const counter of port.followed) {
        const grown = rises.grown.get(counter.id);
        if (grown === null) continue;
        if (counter.last.status !== "unknown") settle(grown, counter.retracted);
        if (counter.last.amount > 0n && !counter.supersededBy) this.#addRise(port, rises, counter, time);
      }
    }
    for (const change of changes) this.#addFlap(change, clock);
  }

  finish(): void {
    for (const { grown } of this.#byPort.values()) grown.forEach((each) => settle(each));
  }

  #risesOf({ id }: TrackedPort): PortRises {
    if (!this.#byPort.has(id)) this.#byPort.set(id, new PortRises());
    return this.#byPort.get(id)!;
  }

  #addRise(port: TrackedPort, rises: PortRises, counter: TrackedCounter, time: number): void {
    const { id, last, clock, maxAge = 0, readTime } = counter;
    // An adapter without a link can take noise for blocks and frames with errors.
    if (counter.netdev && isInactive(port)) return;
    if (!rises.grown.has(id)) {
      rises.grown.set(id, this.#beginCounter(port, counter) ?? null);
    }
    const grown = rises.grown.get(id);
    if (!grown) return;
    grown.counter = counter;
    const timeError = (maxAge + (readTime === undefined ? 0 : readTime + UPDATE_DELAY_MS)) / 1000;
    const rise = { amount: toNumber(last.amount), seconds: last.seconds, clock, timeError };
    const needsPackets = grown.watches.some(({ threshold }) => threshold.limit.percentOfPackets !== undefined);
    grown.unconfirmed = { rise, packets: needsPackets ? rises.packetsFor(counter) : undefined, time };
  }

  /** Not every driver counts flaps. */
  #addFlap({ kind, port, before, time }: PortChange, clock: number): void {
    if (kind !== "state" || !isActive(before!) || !isInactive(port) || port.isRepresentor) return;
    const rises = this.#risesOf(port);
    if (!rises.grown.has(OBSERVED_FLAPS)) {
      rises.grown.set(
        OBSERVED_FLAPS,
        begin(port, "flap", thresholdsFor(this.#thresholds, "link_downed", "flap")) ?? null,
      );
    }
    const grown = rises.grown.get(OBSERVED_FLAPS);
    if (!grown) return;
    grown.state = port.state;
    confirm(grown, { rise: { amount: 1, seconds: 0, clock }, packets: undefined, time }, 1n);
  }

  #beginCounter(port: TrackedPort, counter: TrackedCounter): Grown | undefined {
    const { category, netdev } = counter;
    const names = thresholdNamesOf(counter);
    const own = thresholdsFor(this.#thresholds, ...names);
    const withCategory = thresholdsFor(this.#thresholds, ...names, category);
    // An Ethernet adapter's pauses have rules of their own.
    const isGeneral = isTrouble(category) && (!netdev || category === "link_error");
    if (isGeneral) {
      return begin(port, category as Trouble, withCategory, BURSTY_COUNTERS.get(counter.name)?.steadySteps);
    }
    // An adapter's discards are of all its traffic, so their share of the RDMA packets would mean nothing.
    if (category === "loss") return begin(port, category, withCategory && own);
    // Any other counter matters only if it was given a threshold.
    return own?.length ? begin(port, category === "congestion" ? category : "error", own) : undefined;
  }
}
