// deno-lint-ignore-file require-await -- a failure must reject, as it does for the live source
import { RdmamonError } from "../../base/errors.ts";
import { memoize } from "../../base/memoize.ts";
import { formatToSecond } from "../../base/time.ts";
import type { NldevAttributes } from "../../protocol/generated/nldev.ts";
import { deviceGone, kernelError, noEvents, requireListedPorts, subjectOf } from "../failures.ts";
import type { NetworkSource } from "../network.ts";
import { networkError, type NetworkQuestion, networkSourceOf, networkSubject } from "../network-questions.ts";
import type { PortTopic } from "../questions.ts";
import { RESOURCE_SPECS } from "../resources.ts";
import type {
  Device,
  DeviceEvent,
  DeviceNames,
  HostInfo,
  PerfSample,
  ProcessInfo,
  Reading,
  ResourceKind,
  ResourceQuery,
  Source,
  Stamp,
  SysfsFiles,
  SysfsPart,
} from "../source.ts";
import { Caveats } from "./caveats.ts";
import type { Answer, DeviceState } from "./device-state.ts";
import { letSignalsIn, ReplayInterrupted } from "./interruption.ts";
import { findDeviceNames } from "./name-search.ts";
import type { PartPlan } from "./parts.ts";
import type { Playhead } from "./playhead.ts";

/** The command that captures each topic. */
const SHOWN_BY: Readonly<Record<PortTopic, string>> = {
  port: "link",
  counters: "statistic",
  status: "statistic mode",
  mode: "statistic qp mode",
};

const MAX_NAMES_SHOWN = 5;
const SYSFS_SUBJECTS: Readonly<Record<string, string>> = { counters: "the counters", gids: "the GID tables" };

/** Each sample asks again for what the capture lacks, and a new error's stack trace costs more than the sample. */
const cachedError = memoize((message: string) => new RdmamonError("not_recorded", message));

/** Throws if the answer is the kernel's error. */
function readingOf(answer: Answer, deviceName?: string): Reading<NldevAttributes> {
  if ("refusal" in answer) throw kernelError(answer.request, deviceName, answer.refusal);
  return answer;
}

/** A capture as a `Source`. It answers from the state that the capture has shown, and reads nothing else. */
export class Replay implements Source {
  readonly ends = true;
  readonly network: NetworkSource = networkSourceOf((question) => this.#askNetwork(question));
  readonly #head: Playhead;
  readonly #plan: PartPlan;
  readonly #hostname: string | undefined;
  readonly #caveats: Caveats;
  /** The events that were passed on the way to the first sample, until someone asks for events or moves on. */
  #earlyEvents: DeviceEvent[];
  #wasInterrupted = false;

  /** `openCapture` and `openParts` make one. */
  constructor(head: Playhead, plan: PartPlan, hostname: string | undefined, earlyEvents: DeviceEvent[]) {
    this.#head = head;
    this.#plan = plan;
    this.#hostname = hostname;
    this.#caveats = new Caveats(head);
    this.#earlyEvents = earlyEvents;
  }

  /** Set once reading has reached a place where a file is cut short or damaged. All before it has been used. */
  get damage(): RdmamonError | undefined {
    return this.#head.reader.damage;
  }

  /** Whether a signal stopped the replay before its end. */
  get wasInterrupted(): boolean {
    return this.#wasInterrupted;
  }

  /** What the user should know about the answers so far. */
  remarks(): string[] {
    const remarks = this.#caveats.gaps().map(({ remark }) => remark);
    if (this.#leftOutNames) remarks.push(`The recording was made without ${this.#leftOutNames}.`);
    return this.#head.isAtEnd ? [...remarks, ...this.#caveats.ages()] : remarks;
  }

  gaps(): string[] {
    const gaps = new Set(this.#caveats.gaps().flatMap(({ notChecked }) => notChecked ?? []));
    if (this.#leftOutNames) gaps.add(`${this.#leftOutNames}: left out of the recording`);
    if (this.damage) gaps.add("what follows the damage in the capture: it cannot be read");
    if (this.#wasInterrupted) {
      gaps.add(`everything after ${formatToSecond(this.now().time)}: the replay was interrupted`);
    }
    return [...gaps];
  }

  get #leftOutNames(): string {
    const names = this.#head.host.leftOut.map(({ name }) => name);
    if (names.length <= MAX_NAMES_SHOWN) return names.join(", ");
    return `${names.slice(0, MAX_NAMES_SHOWN).join(", ")} and ${names.length - MAX_NAMES_SHOWN} more`;
  }

  #notRecorded(what: string, command: string): RdmamonError {
    const { isCutOff, losses } = this.#head;
    if (losses.lacksStart || losses.messages + losses.notes > 0) {
      const lost = losses.lacksStart ? "its start is missing" : "some of its packets are cut short or malformed";
      return cachedError(`The capture does not show ${what}: ${lost}. Use the original file, if there is one.`);
    }
    const next = isCutOff ? "Try a later --at, or capture it" : "Capture it";
    const orRecord = command.startsWith("-r") ? "" : " or `rdmamon record FILE`";
    return cachedError(
      `The capture does not show ${what}${isCutOff ? " by that time" : ""}. ` +
        `${next} with \`rdmamon ${command} --write FILE\`${orRecord}.`,
    );
  }

  #stateOf({ index, name }: Device): DeviceState {
    const state = this.#head.kernel.devices.get(index);
    if (!state) throw deviceGone(name);
    return state;
  }

  #portReading(topic: PortTopic, device: Device, port: number): Reading<NldevAttributes> {
    const state = this.#stateOf(device);
    const subject = subjectOf({ topic });
    const answer = state.answer(topic, port);
    if (!answer) throw this.#notRecorded(`${subject} of ${state.name}/${port}`, SHOWN_BY[topic]);
    const reading = readingOf(answer, state.name);
    this.#caveats.addAge(subject, reading);
    if (reading.value.dev_name === state.name) return reading;
    return { ...reading, value: { ...reading.value, dev_name: state.name } };
  }

  async host(): Promise<HostInfo> {
    return this.#head.host.host ?? {};
  }

  async system(): Promise<NldevAttributes> {
    const { system } = this.#head.kernel;
    if (!system) throw this.#notRecorded(subjectOf({ topic: "system" }), "system");
    return readingOf(system).value;
  }

  async devices(): Promise<Device[]> {
    const { devices, listing, isListingPartial } = this.#head.kernel;
    if (devices.size === 0) {
      if (!listing) throw this.#notRecorded("any RDMA device", "dev");
      readingOf(listing);
    }
    if (isListingPartial) this.#caveats.addPartial("the list of devices");
    const recorded = [...devices.values()].filter(({ name, index }) => !this.#head.host.isLeftOut(name, index));
    return recorded.map((state) => state.describe()).sort((a, b) => a.index - b.index);
  }

  async port(device: Device, port: number): Promise<Reading<NldevAttributes>> {
    return this.#portReading("port", device, port);
  }

  async resourceSummary(device: Device, driverDetails: boolean = false): Promise<Reading<NldevAttributes[]>> {
    const state = this.#stateOf(device);
    const { answer, isExact } = state.summary(driverDetails);
    if (!answer) throw this.#notRecorded(`the resource summary of ${state.name}`, "resource");
    const { time, clock, value } = readingOf(answer, state.name);
    const reading = { time, clock, value: value.res_summary ?? [] };
    this.#caveats.addAge("the resource summary", reading);
    if (isExact) return reading;
    this.#caveats.addInexactCounts(driverDetails);
    return driverDetails ? { ...reading, lacks: "driver_qps" } : reading;
  }

  async resources(kind: ResourceKind, device: Device, query: ResourceQuery = {}): Promise<Reading<NldevAttributes[]>> {
    const { raw = false, port } = query;
    const state = this.#stateOf(device);
    const found = state.resources(kind, raw).lookUp(query, device.ports);
    const what = `${subjectOf({ topic: "resources", kind, raw })} of ${state.name}${port ? `/${port}` : ""}`;
    if (!found) throw this.#notRecorded(what, `${raw ? "-r " : ""}${RESOURCE_SPECS[kind].shownBy}`);
    if ("refusal" in found) throw kernelError(found.request, state.name, found.refusal);
    if (found.lacks === "rows") this.#caveats.addPartial(what);
    if (found.lacks === "driver_qps") this.#caveats.addMissingDriverQps();
    this.#caveats.addAge("the resources", found);
    return found;
  }

  resourcesVersion(device: Device): number {
    return this.#head.kernel.devices.get(device.index)?.resourcesVersion ?? -1;
  }

  async portCounters(device: Device, port: number): Promise<Reading<NldevAttributes[]>> {
    const { time, clock, value } = this.#portReading("counters", device, port);
    return { time, clock, value: value.stat_hwcounters ?? [] };
  }

  async counterStatus(device: Device, port: number): Promise<NldevAttributes[]> {
    return this.#portReading("status", device, port).value.stat_hwcounters ?? [];
  }

  async counterMode(device: Device, port: number): Promise<NldevAttributes> {
    return this.#portReading("mode", device, port).value;
  }

  async processes(
    pids: Iterable<number>,
    withCgroups: boolean = false,
    withJob: boolean = false,
  ): Promise<Map<number, ProcessInfo>> {
    const found = new Map<number, ProcessInfo>();
    for (const pid of pids) {
      const note = this.#head.host.processes.get(pid);
      if (!note) continue;
      const { name, tgid, cgroup, rdma_limits: rdmaLimits } = note;
      const process = withCgroups ? { name, tgid, cgroup, rdmaLimits } : { name };
      found.set(pid, withJob && note.job ? { ...process, job: note.job } : process);
    }
    return found;
  }

  async sysfsDevices(): Promise<string[]> {
    const names = this.#head.host.sysfsDevices();
    if (!names) throw this.#notRecorded("sysfs", "info");
    return names;
  }

  async sysfs(deviceName: string, part: SysfsPart): Promise<Reading<SysfsFiles>> {
    const { host, kernel } = this.#head;
    const reading = host.sysfs(deviceName, part);
    if (reading) {
      this.#caveats.addAge(SYSFS_SUBJECTS[part] ?? `the ${part} files in sysfs`, reading);
      return requireListedPorts(deviceName, reading);
    }
    if (!kernel.named(deviceName) && host.sysfsDevices()?.includes(deviceName) === false) throw deviceGone(deviceName);
    throw this.#notRecorded(`the ${part} of ${deviceName} in sysfs`, part === "counters" ? "counters" : "info");
  }

  async #askNetwork(question: NetworkQuestion): Promise<Reading<unknown>> {
    const answer = this.#head.host.network.answer(question);
    if (!answer) throw this.#notRecorded(networkSubject(question), "check");
    if ("error" in answer.outcome) throw networkError(question, answer.outcome.error);
    return { ...answer.stamp, value: answer.outcome.value };
  }

  async perfSamples(): Promise<Reading<PerfSample>[]> {
    const samples = [...this.#head.perfSamples.values()];
    for (const sample of samples) this.#caveats.addAge("the PerfMgt counters", sample);
    return samples;
  }

  async deviceNames(patterns: readonly string[], signal?: AbortSignal): Promise<DeviceNames[]> {
    this.#head.reader.signal = signal;
    const names = await findDeviceNames(this.#head.reader, this.#plan, this.#hostname, patterns);
    if (signal?.aborted) throw new ReplayInterrupted();
    return names;
  }

  async *events(signal: AbortSignal): AsyncGenerator<DeviceEvent> {
    if (!await this.watchEvents()) throw noEvents();
    const head = this.#head;
    head.reader.signal = signal;
    yield* await this.takeEvents();
    while (!signal.aborted && await head.peek()) {
      head.step();
      if (head.events?.length) yield* await this.takeEvents();
    }
    this.#wasInterrupted = signal.aborted;
    // A listener first asks whether there can be events.
    if (!head.hasSeenEvents && !head.kernel.system && !signal.aborted) throw this.#notRecorded("events", "monitor");
  }

  async watchEvents(): Promise<boolean> {
    const { system } = this.#head.kernel;
    this.#head.events ??= this.#earlyEvents.splice(0);
    return this.#head.hasSeenEvents || !system || ("value" in system && Boolean(system.value.sys_monitor_mode));
  }

  async takeEvents(): Promise<DeviceEvent[]> {
    const { events = [], host } = this.#head;
    return events.splice(0).filter(({ attributes }) => !host.isLeftOut(attributes.dev_name, attributes.dev_index));
  }

  now(): Stamp {
    return this.#head.now;
  }

  async advance(seconds: number, signal?: AbortSignal): Promise<boolean> {
    const head = this.#head;
    const target = head.sampleStart + seconds * 1000;
    let hasMoved = false;
    this.#earlyEvents = [];
    head.reader.signal = signal;
    if (signal) await letSignalsIn();
    for (let previous = head.sampleStart; !signal?.aborted && await head.playSample(); previous = head.sampleStart) {
      hasMoved = true;
      // Samples are never quite on time, so stop at the nearest.
      if (head.sampleStart + (head.sampleStart - previous) / 2 >= target) break;
    }
    if (hasMoved) this.#caveats.forgetAges();
    this.#wasInterrupted = signal?.aborted ?? false;
    return hasMoved && !this.#wasInterrupted;
  }

  async change(): Promise<NldevAttributes[]> {
    throw new RdmamonError("invalid", "A capture cannot be changed. Leave out --from to change this host.");
  }

  close(): Promise<void> {
    return this.#head.reader.close();
  }
}
