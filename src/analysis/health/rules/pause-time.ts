// The share of the time for which pause or PFC frames stopped a link, or one priority of it. A little is PFC at work.
import { groupBy } from "../../../base/group-by.ts";
import { formatCount, formatPercent } from "../../../base/units.ts";
import { thresholdNamesOf } from "../../counters/netdev.ts";
import type { TrackedCounter, TrackedPort } from "../../counters/tracker.ts";
import { compareSeverity, type Finding, type Place, placeOf, type Severity } from "../../verdict/finding.ts";
import { activeRocePorts, notCheckedOn } from "../facts/adapters.ts";
import { type DetailedPort, DeviceDetails } from "../facts/device-details.ts";
import { defineRule, type Fact, type FactContext, type Observation } from "../rule.ts";
import { type ActiveThreshold, describeThreshold, OWN, passed, type Threshold, thresholdsFor } from "../thresholds.ts";

/** Shares are taken over stretches as long as the default window, so that a longer one averages nothing away. */
const STRETCH_SECONDS = 5;
/** Some adapters update their counters once a second, so a shorter window can hold pauses from before it. */
const MIN_WINDOW_SECONDS = 2;
/** Above this share, the link hardly ever runs. */
const STORM_PERCENT = 90;

const NORMAL = "This is flow control at work, and normal under load. If jobs are slow, `rdmamon top` shows whether " +
  "the port still reaches its speed.";
const WORDS = {
  pause_sent: {
    some: "The port paused its switch",
    storm: "The port sends a pause storm",
    advice: "The adapter cannot pass packets to memory as fast as they come, and the pauses spread to other hosts' " +
      "traffic. Look at its PCIe link, at ACS and the IOMMU, and for buffers on the far NUMA node. If the port " +
      "carries nothing meanwhile, the adapter has stalled: read `dmesg`.",
  },
  pause_received: {
    some: "The switch paused this port",
    storm: "A pause storm from the switch holds this port",
    advice: "The cause is not on this host. Many senders share one receiver, or a receiver is slow or stalled: look " +
      "for `pause_sent` on the peers. Check that ECN marking and DCQCN are on, so that senders slow down before PFC " +
      "stops them, and that the switches run a PFC watchdog.",
  },
} as const;

type PauseKind = keyof typeof WORDS;

function kindOf({ side }: TrackedCounter): PauseKind {
  return side === "receiver" ? "pause_received" : "pause_sent";
}

function countsPauses({ netdev, category }: TrackedCounter): boolean {
  return netdev !== undefined && category === "congestion";
}

function isDuration(counter: TrackedCounter): boolean {
  return countsPauses(counter) && counter.unit === "microseconds";
}

/** Follows one counter of pause frames or of time paused, from the first step in which it grew. */
class PauseHistory {
  /** As it was last read. Its `total` is the growth in the window. */
  counter: TrackedCounter;
  readonly place: Place;
  readonly thresholds: readonly ActiveThreshold[];
  /** For a duration, the stretch with the greatest share. */
  worst = { share: 0, seconds: 0 };
  /** When it grew, and when it was over a threshold. */
  readonly grew: { first: number; last: number };
  wasOver: { first: number; last: number } | undefined;
  /** Where the present stretch began. */
  #start: { amount: bigint; seconds: number; time: number };
  #time: number;

  constructor(port: TrackedPort, counter: TrackedCounter, time: number, thresholds: readonly ActiveThreshold[]) {
    const { total, last } = counter;
    this.counter = counter;
    this.place = placeOf(port);
    this.thresholds = thresholds;
    this.#time = time;
    this.#start = {
      amount: total.amount - last.amount,
      seconds: total.seconds - last.seconds,
      time: time - Math.round(last.seconds * 1000),
    };
    this.grew = { first: this.#start.time, last: time };
  }

  update(counter: TrackedCounter, time: number): void {
    this.counter = counter;
    this.#time = time;
    if (counter.last.amount > 0n) this.grew.last = time;
    if (counter.total.seconds - this.#start.seconds >= STRETCH_SECONDS) this.endStretch();
  }

  endStretch(): void {
    const { total } = this.counter;
    // A short stretch at either end of the window is filled up with time that is taken to be free of pauses.
    const seconds = Math.max(total.seconds - this.#start.seconds, Math.min(STRETCH_SECONDS, total.seconds));
    if (isDuration(this.counter) && seconds > 0) {
      const share = Math.min(1, Number(total.amount - this.#start.amount) / 1e6 / seconds);
      if (share > this.worst.share) this.worst = { share, seconds };
      if (seconds >= MIN_WINDOW_SECONDS && passed(this.thresholds, share * 100)) {
        this.wasOver = { first: this.wasOver?.first ?? this.#start.time, last: this.#time };
      }
    }
    this.#start = { amount: total.amount, seconds: total.seconds, time: this.#time };
  }
}

class Pauses implements Fact {
  /** By the port's ID and the counter's. It is undefined for a counter that is turned off. */
  readonly #byPort = new Map<number, Map<string, PauseHistory | undefined>>();
  readonly #thresholds: readonly Threshold[];

  constructor({ settings }: FactContext) {
    this.#thresholds = settings.thresholds;
  }

  /** For each port, its counters that grew. */
  get byPort(): PauseHistory[][] {
    return Array.from(
      this.#byPort.values(),
      (histories) =>
        [...histories.values()].filter((each) => each !== undefined).filter(({ counter }) => counter.total.amount > 0n),
    );
  }

  observe({ ports, sample: { time } }: Observation): void {
    for (const port of ports) {
      if (port.linkLayer !== "Ethernet") continue;
      for (const counter of port.followed) {
        if (!countsPauses(counter) || counter.supersededBy) continue;
        if (counter.total.amount > 0n || counter.retracted) this.#add(port, counter, time);
      }
    }
  }

  finish(): void {
    for (const history of this.byPort.flat()) history.endStretch();
  }

  #add(port: TrackedPort, counter: TrackedCounter, time: number): void {
    if (!this.#byPort.has(port.id)) this.#byPort.set(port.id, new Map());
    const histories = this.#byPort.get(port.id)!;
    if (!histories.has(counter.id)) {
      const isOff = thresholdsFor(this.#thresholds, ...thresholdNamesOf(counter)) === undefined;
      const thresholds = thresholdsFor(this.#thresholds, kindOf(counter)) ?? [];
      histories.set(counter.id, isOff ? undefined : new PauseHistory(port, counter, time, thresholds));
    }
    histories.get(counter.id)?.update(counter, time);
  }
}

function judgeDuration({ counter, worst, wasOver, thresholds }: PauseHistory): { severity: Severity; line: string } {
  const broken = wasOver && passed(thresholds, worst.share * 100);
  const shown = broken ?? thresholds.at(-1);
  const growth = `${counter.name} grew by ${formatPercent(worst.share)} of ${worst.seconds.toFixed(1)} s`;
  const isTooShort = worst.seconds < MIN_WINDOW_SECONDS;
  const limit = isTooShort ? "too short a time to judge" : shown && describeThreshold(shown);
  return { severity: broken?.level ?? "note", line: limit ? `${growth} (${limit})` : growth };
}

function findingFor(kind: PauseKind, histories: readonly PauseHistory[]): Finding {
  const durations = histories.filter(({ counter }) => isDuration(counter))
    .sort((a, b) => b.worst.share - a.worst.share);
  const judged = durations.map(judgeDuration).sort((a, b) => compareSeverity(a.severity, b.severity));
  const frames = histories.filter(({ counter }) => !isDuration(counter))
    .map(({ counter }) => `${counter.name} rose by ${formatCount(counter.total.amount)}`);
  const severity = judged[0]?.severity ?? "note";
  const share = durations[0]?.worst.share;
  const { some, storm, advice } = WORDS[kind];
  const what = severity !== "note" && share * 100 > STORM_PERCENT ? storm : some;
  const spans = severity === "note"
    ? histories.map(({ grew }) => grew)
    : histories.flatMap((each) => each.wasOver ?? []);
  return {
    severity,
    kind,
    ...histories[0].place,
    summary: share === undefined ? `${what}.` : `${what} for ${formatPercent(share)} of the time.`,
    evidence: [...judged.map(({ line }) => line), ...frames],
    advice: severity === "note" ? NORMAL : advice,
    first: Math.min(...spans.map(({ first }) => first)),
    last: Math.max(...spans.map(({ last }) => last)),
  };
}

function hasCounter({ port }: DetailedPort, matches: (counter: TrackedCounter) => boolean): boolean {
  return port.counters.some(matches);
}

export const pauseTime = defineRule({
  kinds: {
    pause_sent: { limit: "share", explains: ["loss", "congestion"] },
    pause_received: { limit: "share", explains: ["gave_up", "timeout", "congestion"] },
  },
  thresholds: [
    { name: "pause_sent", level: "warning", limit: { over: 20, per: "%" }, source: OWN },
    { name: "pause_sent", level: "critical", limit: { over: STORM_PERCENT, per: "%" }, source: OWN },
    // Two senders to one receiver are each paused half of the time, with no fault anywhere.
    { name: "pause_received", level: "warning", limit: { over: 50, per: "%" }, source: OWN },
  ],
  facts: { pauses: Pauses, details: DeviceDetails },
  judge({ pauses, details }) {
    const findings = pauses.byPort.flatMap((histories) =>
      Array.from(groupBy(histories, ({ counter }) => kindOf(counter)), ([kind, same]) => findingFor(kind, same))
    );
    const ports = activeRocePorts(details);
    const unseen = ports.filter((port) => !hasCounter(port, ({ netdev }) => netdev !== undefined));
    // A port that has had no pause frame has not been paused.
    const untimed = ports.filter((port) =>
      !hasCounter(port, isDuration) && hasCounter(port, (each) => countsPauses(each) && each.total.amount > 0n)
    );
    return {
      findings,
      notChecked: [
        ...notCheckedOn(unseen, "pauses and FEC", "the Ethernet adapter's counters are hidden, or were not recorded"),
        ...notCheckedOn(untimed, "the time spent paused", "the driver counts only the frames"),
      ],
    };
  },
});
