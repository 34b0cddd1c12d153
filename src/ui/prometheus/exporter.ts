import { groupBy } from "../../base/group-by.ts";
import { attempt } from "../../analysis/counters/device.ts";
import { type SampleOptions, samplePorts, unreadDevice } from "../../analysis/counters/sample.ts";
import { PortWatch } from "../../analysis/counters/port-watch.ts";
import type { DeviceSelection } from "../../analysis/counters/select.ts";
import type { TrackedPort } from "../../analysis/counters/tracker.ts";
import type { DeviceSample, Sample } from "../../analysis/counters/types.ts";
import type { HealthSettings } from "../../analysis/health/rule.ts";
import { RdmamonError } from "../../base/errors.ts";
import type { NldevAttributes } from "../../protocol/generated/nldev.ts";
import { readUsage } from "../../analysis/processes/read.ts";
import type { Usage } from "../../analysis/processes/usage.ts";
import { ENUMS } from "../../protocol/schema/nldev.ts";
import type { Source } from "../../sources/source.ts";
import { Exposition, labels } from "./exposition.ts";
import { FindingSeries } from "./findings.ts";
import { METRICS } from "./metrics.ts";
import { addNodeExporterNames } from "./node-exporter.ts";
import { addDevice } from "./ports.ts";
import { addOwners, addSummary } from "./resources.ts";

export interface ExporterOptions extends DeviceSelection {
  nodeExporterNames: boolean;
  /** How many owners of each device get series of their own. */
  processes: number;
  /** With these, it gives the findings of `check` too. */
  check?: Partial<HealthSettings>;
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

function refutesPrevious({ counters }: TrackedPort): boolean {
  return counters.some(({ revised }) => revised !== undefined);
}

/** The result of `work`, or undefined after `seconds`. The work itself goes on. */
export async function orTimeout<Result>(work: Promise<Result>, seconds: number): Promise<Result | undefined> {
  let timer: ReturnType<typeof setTimeout> | undefined;
  const timeout = new Promise<undefined>((resolve) => {
    timer = setTimeout(() => resolve(undefined), Math.max(0, seconds) * 1000);
  });
  try {
    return await Promise.race([work, timeout]);
  } finally {
    clearTimeout(timer);
  }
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
  readonly #findings: FindingSeries | undefined;
  #current: Promise<Scrape> | undefined;

  constructor(source: Source, options: ExporterOptions) {
    this.#source = source;
    this.#options = options;
    this.#findings = options.check && new FindingSeries(source, options.check, options.processes > 0);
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

  async #readInTime(name: string, read: () => Promise<DeviceSample>, deadline: number): Promise<DeviceSample> {
    const late = (): DeviceSample => unreadDevice({ name }, "It does not answer in time.");
    if (this.#busy.has(name)) return late();
    this.#busy.add(name);
    const reading = read().then((device) => this.#withResources(device)).finally(() => this.#busy.delete(name));
    return await orTimeout(reading, (deadline - performance.now()) / 1000) ?? late();
  }

  async #readDevices(seconds: number): Promise<Sample> {
    const { wants, nodeExporterNames: withLifespan } = this.#options;
    const deadline = performance.now() + seconds * 1000;
    const guard: SampleOptions["guard"] = (name, read) => this.#readInTime(name, read, deadline);
    const sample = await orTimeout(
      samplePorts(this.#source, { wants, guard, withLifespan }),
      seconds + LISTING_SECONDS,
    );
    if (!sample) throw new RdmamonError("timeout", "The kernel does not list its RDMA devices in time. See `dmesg`.");
    return sample;
  }

  /** Returns a sentence on each device that has a problem. */
  #addDevices(out: Exposition, sample: Sample, present: readonly TrackedPort[]): string[] {
    const problems: string[] = [];
    const portsByDevice = groupBy(present, ({ device }) => device);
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
      const sample = await this.#readDevices(seconds);
      const ports = this.#ports.update(sample).ports.filter(({ present }) => present);
      problems.push(...this.#addDevices(out, sample, ports));
      const firstFindings = this.#findings?.offer(sample, ports.some(refutesPrevious));
      if (firstFindings) await orTimeout(firstFindings, seconds - (performance.now() - started) / 1000);
      problems.push(...this.#findings?.addTo(out) ?? []);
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
