import { attempt } from "../../../analysis/counters/device.ts";
import { samplePorts } from "../../../analysis/counters/sample.ts";
import { PortWatch } from "../../../analysis/counters/port-watch.ts";
import { inHindsight, type TrackedPort } from "../../../analysis/counters/tracker.ts";
import { ChangeLog, type LoggedChange } from "../../../analysis/sampling/change-log.ts";
import type { DeviceSample, Sample } from "../../../analysis/counters/types.ts";
import type { Source, Stamp } from "../../../sources/source.ts";
import type { SampleTime } from "../counters/log.ts";
import { PortLog } from "../counters/port-log.ts";
import { Numbers } from "../worker/numbers.ts";
import { type ClockJump, TIME_RESOLUTION_MS } from "../model/clock.ts";
import { describeDevices, describeSystem } from "./devices.ts";
import { TimelineEvents } from "./events.ts";
import type { JudgedSample } from "./evidence.ts";
import type { Timeline } from "../model/history.ts";
import type { Range } from "../widgets/time-chart.ts";

/** The messages of one sample can be out of order by less than this. */
const MIN_SET_BACK_MS = 500;

/** Collects a capture's history, one sample at a time. */
export class HistoryBuilder {
  readonly ports = new Map<number, PortLog>();
  readonly judgedSamples: JudgedSample[] = [];
  readonly #source: Source;
  readonly #watch = new PortWatch();
  readonly #changes = new ChangeLog();
  readonly #events = new TimelineEvents();
  readonly #moments = new Numbers();
  /** The clocks of the samples that `check` looked at. */
  readonly #judged: ReadonlySet<number>;
  /** By name, as last seen. */
  readonly #devices = new Map<string, DeviceSample>();
  readonly #counts = new Map<string, { times: Numbers; values: Numbers }>();

  readonly #jumps: ClockJump[] = [];
  readonly #first: Stamp;
  /** The latest sample, which is logged only once the next has had the chance to take a reading back. */
  #held: { ports: TrackedPort[]; sample: SampleTime } | undefined;

  /** `first` is the stamp of the capture's first packet. */
  constructor(source: Source, first: Stamp, judged: ReadonlySet<number>) {
    this.#source = source;
    this.#judged = judged;
    this.#first = first;
  }

  async sample(): Promise<void> {
    const source = this.#source;
    const now = source.now();
    const time = this.#timeOf(now.clock);
    const previous = this.#moments.length > 0 ? this.#moments.get(this.#moments.length - 1) : undefined;
    // The earliest time that a message of this sample can have.
    const begin = previous === undefined ? this.#first.time : Math.min(time, previous + TIME_RESOLUTION_MS);
    this.#moments.push(time);
    this.#noteJump([begin, time], now.time - time);
    const events = await source.takeEvents();
    // A capture need not show any device. The verdict beside the timeline says why there is none.
    const sample = await attempt([], () => samplePorts(source));
    const update = sample && this.#watch.update(sample);
    for (const change of this.#changes.add(events, update?.changes ?? [], now.clock)) {
      this.#events.addChange(change, this.#timeOf(change.clock), await this.#readAt(change, sample) ?? begin);
    }
    if (!sample || !update) return;
    this.#changes.noteNames(sample.devices.flatMap(({ netlink }) => netlink ?? []));
    for (const device of sample.devices) this.#devices.set(device.name, device);
    this.#logHeld(update.everSeen);
    const isJudged = this.#judged.has(sample.clock);
    if (isJudged) this.judgedSamples.push({ hostTime: sample.time, moment: time });
    this.#held = { ports: update.everSeen, sample: { moment: time, isJudged } };
    await this.#countResources(sample, time);
  }

  async finish(): Promise<Timeline> {
    this.#logHeld([]);
    const source = this.#source;
    const start = this.#first.time;
    const events = this.#events.finish();
    return {
      range: [start, Math.max(this.#timeOf(source.now().clock), start + 1)],
      jumps: this.#jumps,
      moments: this.#moments.toArray(),
      // These two only add to the heading, which leaves out what the capture lacks.
      host: await attempt([], () => source.host()) ?? {},
      system: describeSystem(await attempt([], () => source.system())),
      devices: describeDevices(this.#devices, [...this.ports.values()]),
      hasCounters: [...this.ports.values()].some(({ counters }) => counters.size > 0),
      events,
      eventCount: this.#events.count,
      resourceCounts: Array.from(this.#counts, ([label, { times, values }]) => (
        { label, times: times.toArray(), values: values.toArray(), isLevel: true }
      )),
    };
  }

  readonly #timeOf = (clock: number): number => clock + (this.#first.time - this.#first.clock);

  #logHeld(next: readonly TrackedPort[]): void {
    if (!this.#held) return;
    const { ports, sample } = this.#held;
    for (const port of inHindsight(ports, next)) {
      const log = this.ports.get(port.id);
      if (log) this.#events.addCounterEvents(log.port, port, sample.moment, this.#timeOf);
      else this.ports.set(port.id, new PortLog(port));
      this.ports.get(port.id)!.add(port, sample, this.#timeOf);
    }
  }

  /** When the kernel told of a change, or answered with the port's new state. */
  async #readAt({ origin, kind, clock, device, port }: LoggedChange, sample?: Sample): Promise<number | undefined> {
    if (origin !== "samples") return this.#timeOf(clock);
    const netlink = sample?.devices.find(({ name }) => name === device)?.netlink;
    // Without the kernel's answer, the caller dates the change by its sample.
    const reading = kind === "state" && netlink && await attempt([], () => this.#source.port(netlink, port!));
    return reading ? this.#timeOf(reading.clock) : undefined;
  }

  #noteJump([begin, time]: Range, shift: number): void {
    const jump = shift - (this.#jumps.at(-1)?.shift ?? 0);
    if (Math.abs(jump) < 1) return;
    const wentBack = time - begin + jump < -MIN_SET_BACK_MS;
    this.#jumps.push({ time: begin, shift, setBackTo: wentBack ? time + shift : undefined });
    this.#events.addClockJump(time, jump);
  }

  async #countResources({ devices }: Sample, time: number): Promise<void> {
    const sums = new Map<string, number>();
    for (const { netlink } of devices) {
      // A count that could not be read is a gap in the chart.
      const summary = netlink && await attempt([], () => this.#source.resourceSummary(netlink));
      for (const { res_summary_entry_name: kind = "", res_summary_entry_curr: count } of summary?.value ?? []) {
        sums.set(kind, (sums.get(kind) ?? 0) + Number(count ?? NaN));
      }
    }
    for (const kind of new Set([...this.#counts.keys(), ...sums.keys()])) {
      if (!this.#counts.has(kind)) this.#counts.set(kind, { times: new Numbers(), values: new Numbers() });
      const { times, values } = this.#counts.get(kind)!;
      if (times.length > 0 && time <= times.get(times.length - 1)) continue;
      times.push(time);
      values.push(sums.get(kind) ?? NaN);
    }
  }
}
