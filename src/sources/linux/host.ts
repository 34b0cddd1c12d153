// deno-lint-ignore-file require-await -- a failure must reject, as it does for the methods that wait
import { hasCode, RdmamonError } from "../../base/errors.ts";
import { sleep } from "../../base/sleep.ts";
import type { NldevAttributes, NldevCommand } from "../../protocol/generated/nldev.ts";
import type { RecordingWriter } from "../recording/writer.ts";
import { ERRNO } from "../../protocol/schema/netlink.ts";
import { deviceGone, HOW_TO_GET_A_DEVICE, kernelError, noEvents, requireListedPorts } from "../failures.ts";
import type { NetworkSource } from "../network.ts";
import { networkError, type NetworkQuestion, networkSourceOf } from "../network-questions.ts";
import { deviceOf, portRequest, type PortTopic, type Request } from "../questions.ts";
import { RESOURCE_SPECS, rowsIn, selectRows } from "../resources.ts";
import type {
  Device,
  DeviceEvent,
  HostInfo,
  ProcessInfo,
  Reading,
  ResourceKind,
  ResourceQuery,
  Source,
  Stamp,
  SysfsFiles,
  SysfsPart,
  SysfsQuery,
} from "../source.ts";
import { HostClock } from "./clock.ts";
import type { EventListener } from "./events.ts";
import { JobSettingsReader } from "./job-settings.ts";
import type { LiveNetwork } from "./network/live-network.ts";
import { readHost, readProcesses } from "./processes.ts";
import { Requests } from "./requests.ts";
import { Sysfs } from "./sysfs.ts";

interface HostOptions {
  /** Where sysfs is mounted. The default is `/sys`. With a saved copy of it, netlink is `unavailable`. */
  sysfs?: string;
}

/** This host as a `Source`. Sockets are opened when first needed, and need Deno; sysfs and /proc do not. */
export class LiveHost implements Source {
  readonly ends = false;
  readonly network: NetworkSource = networkSourceOf((question) => this.#askNetwork(question));
  readonly #clock = new HostClock();
  readonly #requests: Requests;
  readonly #sysfs: Sysfs;
  readonly #jobs = new JobSettingsReader();
  #isCopy: Promise<boolean> | false | undefined;
  readonly #recording: RecordingWriter | undefined;
  #network: Promise<LiveNetwork> | undefined;
  #listener: Promise<EventListener | undefined> | undefined;
  /** From the last list of devices, for the errors of `change`. */
  #names = new Map<number | undefined, string>();
  #found: "nothing" | "something" | undefined;
  #sampleStart: number;
  /** When this sample was due, so that lateness does not add up. */
  #due: number;

  constructor({ sysfs = "/sys" }: HostOptions = {}, recording?: RecordingWriter) {
    this.#requests = new Requests(this.#clock, recording);
    this.#sysfs = new Sysfs(sysfs);
    if (sysfs === "/sys") this.#isCopy = false;
    this.#recording = recording;
    const start = this.now();
    this.#due = this.#sampleStart = start.clock;
    recording?.start(start, readHost());
  }

  /** What the user should know about the answers so far. */
  remarks(): string[] {
    const noDevice = this.#found === "nothing" ? [`This host has no RDMA device. ${HOW_TO_GET_A_DEVICE}`] : [];
    return [...noDevice, ...this.#sysfs.remarks()];
  }

  #count(devices: number): void {
    this.#found = devices > 0 ? "something" : this.#found ?? "nothing";
  }

  async #requireNetlink(): Promise<void> {
    if (await (this.#isCopy ??= this.#sysfs.isCopy())) {
      throw new RdmamonError("unavailable", "A copy of sysfs has no netlink. Leave out --sysfs to ask this kernel.");
    }
  }

  async #askNetwork(question: NetworkQuestion): Promise<Reading<unknown>> {
    await this.#requireNetlink();
    this.#network ??= import("./network/live-network.ts").then(({ LiveNetwork }) => new LiveNetwork());
    const outcome = await (await this.#network).answer(question);
    const stamp = this.now();
    this.#recording?.network(stamp, question, outcome);
    if ("error" in outcome) throw networkError(question, outcome.error);
    return { ...stamp, value: outcome.value };
  }

  async #ask(request: Request, device?: Device): Promise<Reading<NldevAttributes[]>> {
    await this.#requireNetlink();
    const name = device?.name ?? this.#names.get(request.attributes.dev_index);
    const { replies, refusal, stamp } = await this.#requests.send(request);
    if (!refusal) return { ...stamp, value: replies };
    // The kernel has no error of its own for a device that has gone.
    if (device && (refusal.errno === ERRNO.EINVAL || refusal.errno === ERRNO.ENODEV)) {
      if (!(await this.devices()).some(({ index }) => index === device.index)) throw deviceGone(device.name);
    }
    throw kernelError(request, name, refusal);
  }

  async #askPort(topic: PortTopic, device: Device, port: number): Promise<Reading<NldevAttributes>> {
    const reading = await this.#ask(portRequest(topic, device.index, port), device);
    return { ...reading, value: reading.value[0] ?? {} };
  }

  async host(): Promise<HostInfo> {
    return readHost();
  }

  async system(): Promise<NldevAttributes> {
    return (await this.#ask({ command: "SYS_GET", attributes: {} })).value[0] ?? {};
  }

  async devices(): Promise<Device[]> {
    const { value } = await this.#ask({ command: "GET", attributes: {}, isDump: true });
    const devices = [...new Map(value.map((reply) => [reply.dev_index, deviceOf(reply)])).values()];
    this.#names = new Map(devices.map(({ index, name }) => [index, name]));
    this.#count(devices.length);
    return devices.sort((a, b) => a.index - b.index);
  }

  port(device: Device, port: number): Promise<Reading<NldevAttributes>> {
    return this.#askPort("port", device, port);
  }

  async resourceSummary(device: Device, driverDetails: boolean = false): Promise<Reading<NldevAttributes[]>> {
    const attributes = { dev_index: device.index, driver_details: driverDetails ? 1 : undefined };
    const reading = await this.#ask({ command: "RES_GET", attributes }, device);
    return { ...reading, value: reading.value[0]?.res_summary ?? [] };
  }

  async resources(kind: ResourceKind, device: Device, query: ResourceQuery = {}): Promise<Reading<NldevAttributes[]>> {
    const spec = RESOURCE_SPECS[kind], command = query.raw ? spec.rawCommand : spec.command;
    if (!command) throw new RdmamonError("invalid", `There are no raw ${kind} contexts, only qp, cq, mr and srq.`);
    const attributes: NldevAttributes = {
      dev_index: device.index,
      port_index: spec.ports && query.port || undefined,
      driver_details: query.driverDetails ? 1 : undefined,
      stat_res: spec.counted,
    };
    const read = async (request: Request): Promise<Reading<NldevAttributes[]>> => {
      const reading = await this.#ask(request, device);
      return { ...reading, value: selectRows(kind, rowsIn(kind, reading.value, request.isDump ?? false), query) };
    };
    // A single get of something that can have a port must name it. Raw rows cannot be picked from a dump.
    const ports = !spec.ports ? [undefined] : query.port ? [query.port] : query.raw ? device.ports : [];
    const canGetOne = query.id !== undefined && spec.id && spec.ports !== "all";
    for (const port_index of canGetOne ? ports : []) {
      try {
        return await read({ command, attributes: { ...attributes, port_index, [spec.id!]: query.id } });
      } catch (error) {
        // It also fails for QP 1, and for a QP on another port. The dump settles it.
        if (!hasCode(error, "kernel") || query.raw && port_index === ports.at(-1)) throw error;
      }
    }
    return read({ command, attributes, isDump: true });
  }

  async portCounters(device: Device, port: number): Promise<Reading<NldevAttributes[]>> {
    const reading = await this.#askPort("counters", device, port);
    return { ...reading, value: reading.value.stat_hwcounters ?? [] };
  }

  async counterStatus(device: Device, port: number): Promise<NldevAttributes[]> {
    return (await this.#askPort("status", device, port)).value.stat_hwcounters ?? [];
  }

  async counterMode(device: Device, port: number): Promise<NldevAttributes> {
    return (await this.#askPort("mode", device, port)).value;
  }

  async processes(
    pids: Iterable<number>,
    withCgroups: boolean = false,
    withJob: boolean = false,
  ): Promise<Map<number, ProcessInfo>> {
    const asked = new Set(pids);
    const found = readProcesses(asked, withCgroups);
    if (withJob) { for (const [pid, process] of found) process.job = await this.#jobs.read(pid); }
    this.#recording?.processes(this.now(), asked, found);
    return found;
  }

  async sysfsDevices(): Promise<string[]> {
    const names = this.#sysfs.devices();
    this.#count(names.length);
    this.#recording?.sysfsDevices(this.now(), names);
    return names;
  }

  async sysfs(deviceName: string, part: SysfsPart, query: SysfsQuery = {}): Promise<Reading<SysfsFiles>> {
    const began = this.now();
    const value = await this.#sysfs.read(deviceName, part, query);
    const stamp = this.now();
    const reading = { ...stamp, value, took: Math.round((stamp.clock - began.clock) * 10) / 10 };
    this.#recording?.sysfs(deviceName, part, reading);
    return requireListedPorts(deviceName, reading);
  }

  async perfSamples(): Promise<[]> {
    return [];
  }

  #listen(): Promise<EventListener | undefined> {
    const start = async (): Promise<EventListener | undefined> => {
      if (!(await this.system()).sys_monitor_mode) return undefined;
      return (await import("./events.ts")).EventListener.start(this, this.#recording);
    };
    return this.#listener ??= start().catch((error) => {
      this.#listener = undefined;
      throw error;
    });
  }

  async *events(signal?: AbortSignal): AsyncGenerator<DeviceEvent> {
    const listener = await this.#listen();
    if (!listener) throw noEvents();
    // Waiting for the first device is a fair use.
    this.#count(1);
    while (await listener.wait(signal)) {
      yield* await listener.take();
      this.#recording?.check();
    }
  }

  async watchEvents(): Promise<boolean> {
    try {
      return await this.#listen() !== undefined;
    } catch (error) {
      if (hasCode(error, "unavailable")) return false;
      throw error;
    }
  }

  async takeEvents(): Promise<DeviceEvent[]> {
    return await (await this.#listener)?.take() ?? [];
  }

  now(): Stamp {
    return this.#clock.now();
  }

  async advance(seconds: number, signal?: AbortSignal): Promise<boolean> {
    const end = this.now(), period = seconds * 1000;
    this.#recording?.endSample(end, this.#sampleStart);
    // A sample that came late is not followed by a hurried one.
    if (this.#sampleStart - this.#due > period / 10) this.#due = this.#sampleStart;
    this.#due += period;
    await sleep(this.#due - end.clock, signal);
    this.#sampleStart = this.now().clock;
    return !signal?.aborted;
  }

  async change(command: NldevCommand, attributes: NldevAttributes): Promise<NldevAttributes[]> {
    this.#count(1);
    return (await this.#ask({ command, attributes })).value;
  }

  async close(): Promise<void> {
    await (await this.#listener?.catch(() => undefined))?.close();
    this.#requests.close();
    (await this.#network)?.close();
    this.#sysfs.close();
    this.#recording?.flush();
  }
}
