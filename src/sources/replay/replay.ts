// deno-lint-ignore-file require-await -- a failure must reject, as it does for the live source
import type { CaptureInput } from "../../capture/chunks.ts";
import type { CaptureTime } from "../../base/time.ts";
import { RdmamonError } from "../../base/errors.ts";
import type { NldevAttributes } from "../../protocol/generated/nldev.ts";
import { memoize } from "../../base/memoize.ts";
import { deviceGone, kernelError, noEvents, requireListedPorts, subjectOf } from "../failures.ts";
import { type NetworkSource, unknownNetwork } from "../network.ts";
import type { PortTopic } from "../questions.ts";
import { RESOURCE_SPECS } from "../resources.ts";
import type {
  Device,
  DeviceEvent,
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
import { plural } from "../../base/text/plural.ts";
import { formatTime, parseCaptureTime } from "../../base/time.ts";
import type { Answer, DeviceState } from "./device-state.ts";
import { Playhead } from "./playhead.ts";

export interface ReplayOptions {
  /** Where the capture ends: ISO 8601, or an offset from its start such as `+12s`. */
  at?: string;
  /** With `position: "start"`, where it begins. */
  since?: string;
  /** `"end"`, the default, gives the last state. `"start"` gives the first sample, and `advance` the others. */
  position?: "start" | "end";
}

const SHOWN_BY: Readonly<Record<PortTopic, string>> = {
  port: "link",
  counters: "statistic",
  status: "statistic mode",
  mode: "statistic qp mode",
};

function invalid(message: string): RdmamonError {
  return new RdmamonError("invalid", message);
}

/** A capture as a `Source`. It answers from the state that the capture has shown, and reads nothing else. */
export class Replay implements Source {
  readonly ends = true;
  readonly network: NetworkSource = unknownNetwork("not_recorded", "The capture does not show the network.");
  readonly #head: Playhead;
  readonly #remarks = new Set<string>();
  /** Each sample asks again for what the capture lacks, and a new error's stack trace costs more than the sample. */
  readonly #lack: (message: string) => RdmamonError = memoize((message) => new RdmamonError("not_recorded", message));
  /** The events that were passed on the way to the first sample, until someone asks for events or moves on. */
  #earlyEvents: DeviceEvent[] = [];

  private constructor(head: Playhead) {
    this.#head = head;
  }

  static async open(input: CaptureInput, { at, since, position = "end" }: ReplayOptions = {}): Promise<Replay> {
    const end = at === undefined ? undefined : parseCaptureTime(at, "--at");
    const start = since === undefined ? undefined : parseCaptureTime(since, "--since");
    const replay = new Replay(new Playhead(input, end)), head = replay.#head;
    try {
      await head.peek();
      const { first } = head.reader;
      if (first && end && head.isAfter(first, end)) {
        throw invalid(`--at ${at} is before the capture starts, at ${formatTime(first.time)}. Give a later time.`);
      }
      await (position === "end" ? head.playToEnd() : replay.#playToStart(start));
    } catch (error) {
      await replay.close();
      throw error;
    }
    return replay;
  }

  async #playToStart(since: CaptureTime | undefined): Promise<void> {
    const head = this.#head;
    head.events = [];
    await head.playSample();
    if (since) {
      this.#earlyEvents = head.events.filter((event) => head.isAfter(event, since));
      head.events = undefined;
      let next;
      while ((next = await head.peek()) && !head.isAfter(next.stamp, since)) head.step();
      head.sampleStart = head.now.clock;
      if (next || head.isAfter(head.now, since) || this.damage) return;
      const end = head.isCutOff ? "--at" : `the capture's end, ${formatTime(head.now.time)}`;
      throw invalid(`Nothing was captured between --since and ${end}. Give an earlier --since.`);
    }
    this.#earlyEvents = head.events;
    head.events = undefined;
  }

  /** Set once reading has reached a place where the file is cut short or damaged. All before it has been used. */
  get damage(): RdmamonError | undefined {
    return this.#head.reader.damage;
  }

  /** What the user should know about the answers so far. */
  remarks(): string[] {
    const { malformed } = this.#head.reader;
    const count = `${plural(malformed, "message is", "messages are")} malformed; \`rdmamon decode\` shows where.`;
    return [...this.#remarks, ...malformed > 0 ? [count] : []];
  }

  #notRecorded(what: string, command: string): RdmamonError {
    const next = this.#head.isCutOff ? "Try a later --at, or capture it" : "Capture it";
    const orRecord = command.startsWith("-r") ? "" : " or `rdmamon record FILE`";
    return this.#lack(
      `The capture does not show ${what}${this.#head.isCutOff ? " by that time" : ""}. ` +
        `${next} with \`rdmamon ${command} --write FILE\`${orRecord}.`,
    );
  }

  #stateOf({ index, name }: Device): DeviceState {
    const state = this.#head.kernel.devices.get(index);
    if (!state) throw deviceGone(name);
    return state;
  }

  #unwrap(answer: Answer | undefined, what: string, command: string, name?: string): Reading<NldevAttributes> {
    if (!answer) throw this.#notRecorded(what, command);
    if ("refusal" in answer) throw kernelError(answer.request, name, answer.refusal);
    return answer;
  }

  #aboutPort(topic: PortTopic, device: Device, port: number): Reading<NldevAttributes> {
    const state = this.#stateOf(device), what = `${subjectOf({ topic })} of ${state.name}/${port}`;
    const reading = this.#unwrap(state.answer(topic, port), what, SHOWN_BY[topic], state.name);
    return { ...reading, value: { ...reading.value, dev_name: state.name } };
  }

  async host(): Promise<HostInfo> {
    return this.#head.host.host ?? {};
  }

  async system(): Promise<NldevAttributes> {
    return this.#unwrap(this.#head.kernel.system, subjectOf({ topic: "system" }), "system").value;
  }

  async devices(): Promise<Device[]> {
    const { devices, listing } = this.#head.kernel;
    if (devices.size === 0) this.#unwrap(listing, "any RDMA device", "dev");
    return [...devices.values()].map((state) => state.describe()).sort((a, b) => a.index - b.index);
  }

  async port(device: Device, port: number): Promise<Reading<NldevAttributes>> {
    return this.#aboutPort("port", device, port);
  }

  async resourceSummary(device: Device, driverDetails: boolean = false): Promise<Reading<NldevAttributes[]>> {
    const { summaries, name } = this.#stateOf(device), exact = summaries[driverDetails ? 1 : 0];
    const answer = exact ?? summaries[driverDetails ? 0 : 1];
    const reading = this.#unwrap(answer, `the resource summary of ${name}`, "resource", name);
    if (!exact) {
      this.#remarks.add(`The capture's counts ${driverDetails ? "leave out" : "include"} a driver's own QPs.`);
    }
    return { ...reading, value: reading.value.res_summary ?? [] };
  }

  async resources(kind: ResourceKind, device: Device, query: ResourceQuery = {}): Promise<Reading<NldevAttributes[]>> {
    const state = this.#stateOf(device), { raw = false, port } = query;
    const found = state.resources(kind, raw).lookUp(query, device.ports);
    const what = `${subjectOf({ topic: "resources", kind, raw })} of ${state.name}${port ? `/${port}` : ""}`;
    if (!found) throw this.#notRecorded(what, `${raw ? "-r " : ""}${RESOURCE_SPECS[kind].shownBy}`);
    if ("refusal" in found) throw kernelError(found.request, state.name, found.refusal);
    if (found.lacks === "the end") this.#remarks.add(`The capture holds only part of ${what}.`);
    if (found.lacks === "driver QPs") this.#remarks.add("The capture did not ask for a driver's own QPs.");
    return found.reading;
  }

  async portCounters(device: Device, port: number): Promise<Reading<NldevAttributes[]>> {
    const reading = this.#aboutPort("counters", device, port);
    return { ...reading, value: reading.value.stat_hwcounters ?? [] };
  }

  async counterStatus(device: Device, port: number): Promise<NldevAttributes[]> {
    return this.#aboutPort("status", device, port).value.stat_hwcounters ?? [];
  }

  async counterMode(device: Device, port: number): Promise<NldevAttributes> {
    return this.#aboutPort("mode", device, port).value;
  }

  async processes(pids: Iterable<number>, withCgroups: boolean = false): Promise<Map<number, ProcessInfo>> {
    const found = new Map<number, ProcessInfo>();
    for (const pid of pids) {
      const note = this.#head.host.processes.get(pid);
      if (!note) continue;
      const { name, tgid, cgroup, rdma_limits: rdmaLimits } = note;
      found.set(pid, withCgroups ? { name, tgid, cgroup, rdmaLimits } : { name });
    }
    return found;
  }

  async sysfsDevices(): Promise<string[]> {
    const names = this.#head.host.sysfsDevices();
    if (!names) throw this.#notRecorded("sysfs", "info");
    return names;
  }

  async sysfs(deviceName: string, part: SysfsPart): Promise<Reading<SysfsFiles>> {
    const reading = this.#head.host.sysfs(deviceName, part);
    if (reading) return requireListedPorts(deviceName, reading);
    const isGone = !this.#head.kernel.named(deviceName) &&
      this.#head.host.sysfsDevices()?.includes(deviceName) === false;
    if (isGone) throw deviceGone(deviceName);
    throw this.#notRecorded(`the ${part} of ${deviceName} in sysfs`, part === "counters" ? "counters" : "info");
  }

  async perfSamples(): Promise<Reading<PerfSample>[]> {
    return [...this.#head.perfSamples.values()];
  }

  async *events(signal: AbortSignal): AsyncGenerator<DeviceEvent> {
    if (!await this.watchEvents()) throw noEvents();
    const head = this.#head;
    yield* await this.takeEvents();
    while (!signal.aborted && await head.peek()) {
      head.step();
      if (head.events?.length) yield* await this.takeEvents();
    }
    // A listener first asks whether there can be events.
    if (!head.hasSeenEvents && !head.kernel.system && !signal.aborted) throw this.#notRecorded("events", "monitor");
  }

  async watchEvents(): Promise<boolean> {
    const { system } = this.#head.kernel;
    this.#head.events ??= this.#earlyEvents.splice(0);
    return this.#head.hasSeenEvents || !system || "value" in system && Boolean(system.value.sys_monitor_mode);
  }

  async takeEvents(): Promise<DeviceEvent[]> {
    return this.#head.events?.splice(0) ?? [];
  }

  now(): Stamp {
    return this.#head.now;
  }

  async advance(seconds: number, signal?: AbortSignal): Promise<boolean> {
    const head = this.#head, target = head.sampleStart + seconds * 1000;
    let hasMoved = false;
    this.#earlyEvents = [];
    for (let previous = head.sampleStart; !signal?.aborted && await head.playSample(); previous = head.sampleStart) {
      hasMoved = true;
      // Samples are never quite on time, so stop at the nearest.
      if (head.sampleStart + (head.sampleStart - previous) / 2 >= target) break;
    }
    return hasMoved && !signal?.aborted;
  }

  async change(): Promise<NldevAttributes[]> {
    throw invalid("A capture cannot be changed. Leave out --from to change this host.");
  }

  close(): Promise<void> {
    return this.#head.reader.close();
  }
}

/**
 * Opens a capture or a recording as the state of its host at one moment.
 *
 * @example
 * ```ts
 * const replay = await openCapture(file, { at: "+12s" });
 * for (const device of await replay.devices()) console.log(device.name, await replay.resources("qp", device));
 * await replay.close();
 * ```
 */
export function openCapture(input: CaptureInput, options?: ReplayOptions): Promise<Replay> {
  return Replay.open(input, options);
}
