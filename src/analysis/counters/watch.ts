import { hasCode, RdmamonError } from "../../base/errors.ts";
import type { Source, Stamp } from "../../sources/source.ts";
import { readPagingRegions } from "./paging.ts";
import type { Report } from "./report.ts";
import { samplePorts } from "./sample.ts";
import { type DeviceFilter, noSuchDevice } from "./select.ts";
import { type PortChange, PortWatch } from "./port-watch.ts";
import type { TrackedPort } from "./tracker.ts";
import type { Sample } from "./types.ts";

export interface PortChoice {
  wants: DeviceFilter;
  /** The device as the user wrote it, for messages. */
  device?: string;
  port?: number;
}

/** Samples the chosen ports of a source, and makes reports of what it has seen. */
export class CounterWatch {
  readonly #source: Source;
  readonly #choice: PortChoice;
  readonly #watch: PortWatch = new PortWatch();
  #first?: Stamp;
  #previous?: Stamp;
  #latest?: Sample;
  #ports: TrackedPort[] = [];
  #changes: PortChange[] = [];
  #goneBefore: ReadonlySet<number> = new Set();

  constructor(source: Source, choice: PortChoice) {
    this.#source = source;
    this.#choice = choice;
  }

  async sample(): Promise<void> {
    const sample = await samplePorts(this.#source, this.#choice).catch((error): Sample => {
      // What a capture has not shown yet, it may show later.
      if (!hasCode(error, "not_recorded")) throw error;
      return { ...this.#source.now(), devices: [], ports: [] };
    });
    this.#first ??= { time: sample.time, clock: sample.clock };
    this.#previous = this.#latest;
    this.#latest = sample;
    this.#goneBefore = new Set(this.#ports.filter(({ present }) => !present).map(({ id }) => id));
    const { everSeen, changes } = this.#watch.update(sample);
    this.#ports = everSeen;
    this.#changes = changes;
  }

  /** Since the first sample. */
  get seconds(): number {
    return this.#latest && this.#first ? (this.#latest.clock - this.#first.clock) / 1000 : 0;
  }

  /** False after a step of a capture in which nothing was read of the chosen devices. */
  get hasNews(): boolean {
    return this.#latest?.clock !== this.#previous?.clock;
  }

  /** Whether any counter has been read twice. */
  get hasGrowth(): boolean {
    return this.#ports.some(({ counters }) => counters.some(({ total }) => total.status !== "unknown"));
  }

  /** Throws if what was asked for has not been seen so far. */
  async requireChoice(): Promise<void> {
    const { device, port } = this.#choice;
    if (this.#ports.length === 0 && this.#latest!.devices.length === 0) throw await noSuchDevice(this.#source, device);
    const numbers = new Set(this.#ports.flatMap(({ port }) => port ?? []));
    if (port !== undefined && numbers.size > 0 && !numbers.has(port)) {
      throw new RdmamonError("not_found", `${device} has no port ${port}. It has ${[...numbers].join(", ")}.`);
    }
  }

  #report(span: Report["span"]): Report {
    const { time, devices } = this.#latest!;
    const only = this.#choice.port;
    const ports = this.#ports.filter(({ port }) => only === undefined || port === only);
    const errors = devices.flatMap(({ name, errors }) => errors.map((error) => ({ device: name, error })));
    return { time, ports, changes: this.#changes, span, regions: [], errors };
  }

  /** The latest step. A port that has gone is in it once. */
  step(): Report {
    const report = this.#report({ of: "last", seconds: (this.#latest!.clock - this.#previous!.clock) / 1000 });
    return { ...report, ports: report.ports.filter(({ id, present }) => present || !this.#goneBefore.has(id)) };
  }

  /** The totals, with the growth since the first sample if there is any to tell. */
  async summary(): Promise<Report> {
    const report = this.#report(this.hasGrowth ? { of: "total", seconds: this.seconds } : undefined);
    return { ...report, regions: await readPagingRegions(this.#source, this.#latest!) };
  }
}
