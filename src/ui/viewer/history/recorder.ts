import { attempt } from "../../../analysis/counters/device.ts";
import { samplePorts } from "../../../analysis/counters/sample.ts";
import { CounterTracker } from "../../../analysis/counters/tracker.ts";
import type { DeviceSample, Sample } from "../../../analysis/counters/types.ts";
import type { Source, Stamp } from "../../../sources/source.ts";
import { PortLog } from "../counters/port-log.ts";
import { Numbers } from "../worker/numbers.ts";
import type { ClockJump } from "../model/clock.ts";
import { describeDevices, describeSystem } from "./devices.ts";
import { EventLog } from "./events.ts";
import type { Course } from "../model/history.ts";

/** Collects a capture's history, one sample at a time. */
export class Recorder {
  readonly ports = new Map<number, PortLog>();
  readonly #source: Source;
  readonly #tracker = new CounterTracker();
  readonly #events = new EventLog();
  readonly #moments = new Numbers();
  /** By name, as last seen. */
  readonly #devices = new Map<string, DeviceSample>();
  readonly #names = new Map<number, string>();
  readonly #counts = new Map<string, { times: Numbers; values: Numbers }>();

  readonly #jumps: ClockJump[] = [];
  readonly #first: Stamp;

  /** `first` is the stamp of the capture's first packet. */
  constructor(source: Source, first: Stamp) {
    this.#source = source;
    this.#first = first;
  }

  async sample(): Promise<void> {
    const source = this.#source, now = source.now(), time = this.#timeOf(now.clock);
    this.#moments.push(time);
    this.#noteJump(time, now.time - time);
    for (const event of await source.takeEvents()) {
      const { dev_index = -1, dev_name } = event.attributes;
      this.#events.addKernelEvent(event, this.#timeOf(event.clock), this.#names.get(dev_index));
      if (dev_name !== undefined) this.#names.set(dev_index, dev_name);
    }
    const sample = await attempt([], () => samplePorts(source));
    if (!sample) return;
    for (const device of sample.devices) {
      this.#devices.set(device.name, device);
      if (device.netlink) this.#names.set(device.netlink.index, device.name);
    }
    for (const port of this.#tracker.update(sample)) {
      this.#events.addChanges(this.ports.get(port.id)?.port, port, time);
      if (!this.ports.has(port.id)) this.ports.set(port.id, new PortLog(port));
      this.ports.get(port.id)!.add(port, time, this.#timeOf);
    }
    await this.#countResources(sample, time);
  }

  async finish(): Promise<Course> {
    const source = this.#source, start = this.#first.time, events = this.#events.finish();
    return {
      range: [start, Math.max(this.#timeOf(source.now().clock), start + 1)],
      jumps: this.#jumps,
      moments: this.#moments.toArray(),
      host: await attempt([], () => source.host()) ?? {},
      system: describeSystem(await attempt([], () => source.system())),
      devices: describeDevices(this.#devices, [...this.ports.values()]),
      hasCounters: [...this.ports.values()].some(({ counters }) => counters.size > 0),
      events,
      eventCount: this.#events.count,
      resourceCounts: Array.from(this.#counts, ([label, { times, values }]) => (
        { label, times: times.toArray(), values: values.toArray() }
      )),
    };
  }

  readonly #timeOf = (clock: number): number => clock + (this.#first.time - this.#first.clock);

  #noteJump(time: number, shift: number): void {
    const jump = shift - (this.#jumps.at(-1)?.shift ?? 0);
    if (Math.abs(jump) < 1) return;
    this.#jumps.push({ time, shift });
    this.#events.addClockJump(time, jump);
  }

  async #countResources({ devices }: Sample, time: number): Promise<void> {
    const sums = new Map<string, number>();
    for (const { netlink } of devices) {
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
