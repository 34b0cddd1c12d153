// Everything that `top` knows, kept up to date from a Source.
import { isTrouble } from "../../analysis/counters/meanings.ts";
import { type SampleOptions, samplePorts } from "../../analysis/counters/sample.ts";
import { inHindsight, type TrackedCounter, type TrackedPort } from "../../analysis/counters/tracker.ts";
import type { DeviceSample } from "../../analysis/counters/types.ts";
import { PortWatch } from "../../analysis/counters/port-watch.ts";
import { ChangeLog } from "../../analysis/sampling/change-log.ts";
import { UsageWatch, type WatchedUsage } from "../../analysis/processes/watch.ts";
import type { Source } from "../../sources/source.ts";
import { describeChange, type LoggedEvent } from "./events.ts";

export interface GrowingCounter {
  counter: TrackedCounter;
  /** When it last rose, on the clock for rates. */
  rose: number;
}

export interface WatchedPort extends TrackedPort {
  /** Bytes a second, both directions together, the latest last. */
  history: (number | undefined)[];
  growing: GrowingCounter[];
  /** Since the start; undefined if the port counts none. */
  errors: number | undefined;
  /** Its rates are those of the sample before. */
  isHeld?: true;
}

export interface Snapshot {
  hostname?: string;
  /** Milliseconds since 1970. */
  time: number;
  devices: DeviceSample[];
  /** The counters of a whole device are in a row whose `port` is null. */
  ports: WatchedPort[];
  events: LoggedEvent[];
  /** By the device's index, for those whose resources have been read. */
  usage: ReadonlyMap<number, WatchedUsage>;
}

export const HISTORY_LENGTH = 60;
const MAX_EVENTS = 100;
/** An error stays listed for this long after it last rose, so that a glance away does not miss it. */
const LINGER_MS = 60_000;

export function isError({ category }: TrackedCounter): boolean {
  return isTrouble(category) && category !== "congestion";
}

function errorsOf({ counters }: TrackedPort): number | undefined {
  const counted = counters.filter((each) => isError(each) && !each.supersededBy && each.value !== undefined);
  return counted.length > 0 ? counted.reduce((sum, { total }) => sum + Number(total.amount), 0) : undefined;
}

function readAt({ counters }: TrackedPort): number {
  return counters.reduce((latest, { clock }) => Math.max(latest, clock), 0);
}

function follow(port: TrackedPort, before: WatchedPort | undefined, clock: number): WatchedPort {
  // A step of a capture can end before a port's counters were read again, which need not blank them.
  if (before && !before.isHeld && port.present && readAt(port) > 0 && readAt(port) === readAt(before)) {
    return { ...before, ...port, traffic: before.traffic, isHeld: true };
  }
  const { transmit_bytes: sent, receive_bytes: received } = port.traffic;
  const rate = sent.last.rate === undefined || received.last.rate === undefined
    ? undefined
    : sent.last.rate + received.last.rate;
  const growing = port.counters.flatMap((counter) => {
    if (counter.supersededBy) return [];
    if (counter.last.amount > 0n || (counter.rejected && isTrouble(counter.category))) {
      return [{ counter, rose: clock }];
    }
    const { rose = -Infinity } = before?.growing.find((old) => old.counter.id === counter.id) ?? {};
    return isTrouble(counter.category) && clock - rose < LINGER_MS ? [{ counter, rose }] : [];
  });
  const history = before ? [...before.history, rate].slice(-HISTORY_LENGTH) : [];
  return { ...port, history, growing, errors: errorsOf(port) };
}

function followAll(ports: readonly TrackedPort[], before: readonly WatchedPort[], clock: number): WatchedPort[] {
  const beforeById = new Map(before.map((port) => [port.id, port]));
  return ports.map((port) => follow(port, beforeById.get(port.id), clock));
}

export class TopModel {
  readonly #source: Source;
  readonly #wants: SampleOptions["wants"];
  readonly #portWatch = new PortWatch();
  readonly #usageWatch = new UsageWatch();
  readonly #usage = new Map<number, WatchedUsage>();
  readonly #log = new ChangeLog();
  /** What the latest snapshot's ports were made from, so that the next sample can correct them. */
  #latestStep: { ports: TrackedPort[]; before: readonly WatchedPort[]; clock: number } | undefined;
  snapshot: Snapshot;
  /** The snapshot before, without any reading that the latest sample took back. */
  previous: Snapshot | undefined;

  private constructor(source: Source, wants: SampleOptions["wants"], hostname: string | undefined) {
    this.#source = source;
    this.#wants = wants;
    this.snapshot = { hostname, time: source.now().time, devices: [], ports: [], events: [], usage: this.#usage };
  }

  /** Takes the first sample. */
  static async open(source: Source, wants?: SampleOptions["wants"]): Promise<TopModel> {
    const monitor = new TopModel(source, wants, (await source.host()).hostname);
    await source.watchEvents();
    await monitor.sample();
    return monitor;
  }

  async sample(): Promise<void> {
    const sample = await samplePorts(this.#source, { wants: this.#wants });
    const { ports, changes } = this.#portWatch.update(sample);
    const { time, clock, devices } = sample;
    const events = (await this.#source.takeEvents()).filter(({ attributes: { dev_name, dev_index } }) =>
      dev_name === undefined || (this.#wants?.(dev_name, dev_index) ?? true)
    );
    const news = this.#log.add(events, changes, clock).slice(-MAX_EVENTS).map(describeChange);
    const known = devices.flatMap(({ netlink }) => netlink ?? []);
    this.#log.noteNames(known);
    const usageBefore = new Map(this.#usage);
    this.#usageWatch.keepOnly(known);
    for (const index of this.#usage.keys()) if (!known.some((each) => each.index === index)) this.#usage.delete(index);
    const step = this.#latestStep;
    const before = step ? followAll(inHindsight(step.ports, ports), step.before, step.clock) : [];
    this.previous = step && { ...this.snapshot, ports: before, usage: usageBefore };
    this.#latestStep = { ports, before, clock };
    const followed = followAll(ports, before, clock);
    const log = [...this.snapshot.events, ...news].slice(-MAX_EVENTS);
    this.snapshot = { ...this.snapshot, time, devices, ports: followed, events: log };
  }

  /** Brings the processes on a device up to date. It is apart from `sample` because it costs far more. */
  async readProcesses(deviceName: string): Promise<void> {
    const device = this.snapshot.devices.find(({ name }) => name === deviceName)?.netlink;
    if (device) this.#usage.set(device.index, await this.#usageWatch.read(this.#source, device));
  }
}
