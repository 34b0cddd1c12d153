import { attempt } from "../../analysis/counters/device.ts";
import { type SampleOptions, samplePorts, unreadDevice } from "../../analysis/counters/sample.ts";
import { PortWatch } from "../../analysis/counters/port-watch.ts";
import type { DeviceSelection } from "../../analysis/counters/select.ts";
import type { TrackedPort } from "../../analysis/counters/tracker.ts";
import type { DeviceSample, Sample } from "../../analysis/counters/types.ts";
import { RdmamonError } from "../../base/errors.ts";
import type { NldevAttributes } from "../../protocol/generated/nldev.ts";
import { readUsage } from "../../analysis/processes/read.ts";
import type { Usage } from "../../analysis/processes/usage.ts";
import { ENUMS } from "../../protocol/schema/nldev.ts";
import type { Source } from "../../sources/source.ts";
import { Exposition, labels } from "./exposition.ts";
import { METRICS } from "./metrics.ts";
import { addNodeExporterNames } from "./node-exporter.ts";
import { addDevice } from "./ports.ts";
import { addOwners, addSummary } from "./resources.ts";

export interface ExporterOptions extends DeviceSelection {
  nodeExporterNames: boolean;
  /** How many owners of each device get series of their own. */
  processes: number;
}

export interface Scrape {
  text: string;
  /** Why the devices could not be listed. `text` then says only that. */
  failure?: Error;
  /** What went wrong with single devices, as sentences. */
  problems: string[];
}

interface DeviceWithResources extends DeviceSample {
  summary?: NldevAttributes[];
  owners?: Usage[];
}

/** The devices are listed once more after the deadline for reading them. */
const LISTING_SECONDS: number = 0.5;

/** What is wrong with a device: a sentence for each failed request, and for each file that gave no true value. */
function problemsOf({ errors, files }: DeviceSample, ports: readonly TrackedPort[]): string[] {
  const problems = [...errors];
  for (const { port, state, counters } of ports) {
    const stateFile = files[`ports/${port}/state`];
    if (state === undefined && typeof stateFile === "object") problems.push(`Cannot read state: ${stateFile.error}`);
    for (const { name, error, rejected } of counters) {
      if (error !== undefined) problems.push(`Cannot read ${name}: ${error}`);
      else if (rejected !== undefined) problems.push(`${name} is left out: ${rejected}`);
    }
  }
  return problems;
}

/** Turns a source into Prometheus's text. However often it is asked, it reads each device once at a time. */
export class Exporter {
  readonly #source: Source;
  readonly #options: ExporterOptions;
  /** The devices with a read that has not come back. */
  readonly #busy: Set<string> = new Set();
  readonly #events: Map<string, number> = new Map();
  /** Why events could not be read, until a scrape has reported it. */
  readonly #eventProblems: string[] = [];
  readonly #ports: PortWatch = new PortWatch();
  #current: Promise<Scrape> | undefined;

  constructor(source: Source, options: ExporterOptions) {
    this.#source = source;
    this.#options = options;
  }

  /** Starts counting events. Where the kernel has none, their series stay absent rather than zero. */
  async watchEvents(): Promise<void> {
    if (!await attempt(this.#eventProblems, () => this.#source.watchEvents())) return;
    for (const type of [...Object.keys(ENUMS.EventType), "overflow"]) this.#events.set(type.toLowerCase(), 0);
  }

  /** Call it now and then between scrapes too, so that events do not queue up while nobody asks. */
  async countEvents(): Promise<void> {
    if (this.#events.size === 0) return;
    for (const { kind, attributes } of await attempt(this.#eventProblems, () => this.#source.takeEvents()) ?? []) {
      const { dev_name, dev_index, event_type } = attributes;
      if (dev_name !== undefined && !this.#options.wants(dev_name, dev_index)) continue;
      const type = kind === "overflow" ? kind : String(event_type).toLowerCase();
      this.#events.set(type, (this.#events.get(type) ?? 0) + 1);
    }
  }

  /** Gives what could be read within `seconds`. A call during a scrape shares its result. */
  scrape(seconds: number): Promise<Scrape> {
    return this.#current ??= this.#collect(seconds).finally(() => this.#current = undefined);
  }

  async #withResources(device: DeviceSample): Promise<DeviceWithResources> {
    const { netlink, errors } = device;
    if (!netlink) return device;
    const summary = await attempt(errors, () => this.#source.resourceSummary(netlink, true));
    const usage = this.#options.processes > 0 ? await readUsage(this.#source, netlink) : undefined;
    for (const failure of Object.values(usage?.failures ?? {})) await attempt(errors, () => Promise.reject(failure));
    return { ...device, summary: summary?.lacks === "rows" ? undefined : summary?.value, owners: usage?.owners };
  }

  #readInTime(name: string, read: () => Promise<DeviceSample>, deadline: Promise<void>): Promise<DeviceSample> {
    const late = unreadDevice({ name }, "It does not answer in time.");
    if (this.#busy.has(name)) return Promise.resolve(late);
    this.#busy.add(name);
    const reading = read().then((device) => this.#withResources(device)).finally(() => this.#busy.delete(name));
    return Promise.race([reading, deadline.then(() => late)]);
  }

  async #readDevices(seconds: number): Promise<Sample> {
    const { wants, nodeExporterNames: withLifespan } = this.#options;
    const timers: ReturnType<typeof setTimeout>[] = [];
    const after = (delay: number): Promise<void> =>
      new Promise((resolve) => timers.push(setTimeout(resolve, delay * 1000)));
    const deadline = after(seconds);
    const guard: SampleOptions["guard"] = (name, read) => this.#readInTime(name, read, deadline);
    try {
      const sample = await Promise.race([
        samplePorts(this.#source, { wants, guard, withLifespan }),
        after(seconds + LISTING_SECONDS),
      ]);
      if (!sample) throw new RdmamonError("timeout", "The kernel does not list its RDMA devices in time. See `dmesg`.");
      return sample;
    } finally {
      for (const timer of timers) clearTimeout(timer);
    }
  }

  /** Returns a sentence on each device that has a problem. */
  #addDevices(out: Exposition, sample: Sample): string[] {
    const problems: string[] = [];
    const present = this.#ports.update(sample).ports.filter((port) => port.present);
    const portsByDevice = Map.groupBy(present, ({ device }) => device);
    for (const device of sample.devices as DeviceWithResources[]) {
      const ports = portsByDevice.get(device.name) ?? [];
      addDevice(out, device, ports);
      if (device.summary) addSummary(out, device.name, device.summary);
      if (device.owners) addOwners(out, device.name, device.owners, this.#options.processes);
      if (this.#options.nodeExporterNames) addNodeExporterNames(out, device);
      const own = problemsOf(device, ports);
      out.add(METRICS.scrape_errors, labels({ device: device.name }), own.length);
      const more = own.length > 1 ? ` (and ${own.length - 1} more)` : "";
      if (own.length > 0) problems.push(`${device.name}: ${own[0]}${more}`);
    }
    // The device may yet appear, as at boot. Until then it is as unreadable as one that hangs.
    for (const pattern of this.#options.unmatched()) {
      out.add(METRICS.scrape_errors, labels({ device: pattern }), 1);
      problems.push(`No device matches "${pattern}". \`rdmamon info\` lists the devices.`);
    }
    return problems;
  }

  async #collect(seconds: number): Promise<Scrape> {
    const started = performance.now();
    const out = new Exposition();
    const problems: string[] = [];
    let failure: Error | undefined;
    try {
      problems.push(...this.#addDevices(out, await this.#readDevices(seconds)));
    } catch (error) {
      failure = error as Error;
    }
    await this.countEvents();
    problems.push(...this.#eventProblems.splice(0));
    for (const [type, count] of this.#events) out.add(METRICS.events_total, labels({ type }), count);
    out.add(METRICS.scrape_success, "", failure === undefined);
    out.add(METRICS.scrape_duration_seconds, "", Math.round((performance.now() - started) * 1000) / 1e6);
    return { text: out.text(), failure, problems };
  }
}
