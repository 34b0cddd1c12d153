import type { JobSettings } from "../../../sources/source.ts";
import type { Owner } from "../../processes/owners.ts";
import type { WatchedUsage } from "../../processes/watch.ts";
import type { Fact, FactContext, Observation } from "../rule.ts";
import { ResourceUsage } from "./resource-usage.ts";

/** A process that holds RDMA resources. */
export interface Job extends JobSettings {
  pid: number;
  owner: Owner;
  /** The dumps of the devices on which it holds something. */
  usages: WatchedUsage[];
  /** When it was last seen. */
  time: number;
}

/** The limits and settings of the processes that hold resources. They are read again with each dump. */
export class Jobs implements Fact {
  /** As of the latest dumps. */
  current: readonly Job[] = [];
  /** Whether this sample renewed `current`. */
  isNew = false;
  readonly #resources: ResourceUsage;
  readonly #unknown = new Set<keyof JobSettings>();

  constructor({ fact }: FactContext) {
    this.#resources = fact(ResourceUsage);
  }

  observe(observation: Observation): Promise<void> | undefined {
    this.isNew = this.#resources.devices.some(({ isNewDump }) => isNewDump);
    return this.isNew ? this.#read(observation) : undefined;
  }

  finish(observation: Observation): Promise<void> | undefined {
    return this.observe(observation);
  }

  /** Whether there was an owner of which this could not be read. */
  lacks(setting: keyof JobSettings): boolean {
    return this.#unknown.has(setting);
  }

  async #read({ source }: Observation): Promise<void> {
    const jobs = new Map<number, Job>();
    for (const { usage } of this.#resources.devices) {
      for (const owner of usage.owners) {
        if (owner.owner === "hidden") this.#unknown.add("memlock").add("environment");
        if (owner.pid === undefined) continue;
        const job = jobs.get(owner.pid) ?? { pid: owner.pid, owner, usages: [], time: usage.time };
        job.usages.push(usage);
        jobs.set(owner.pid, job);
      }
    }
    const processes = await source.processes(jobs.keys(), true, true);
    for (const job of jobs.values()) {
      const process = processes.get(job.pid);
      // It had a name at the dump, so it has only just exited.
      if (!process && job.owner.name !== undefined) continue;
      Object.assign(job, process?.job);
      if (!job.memlock) this.#unknown.add("memlock");
      if (!job.environment) this.#unknown.add("environment");
    }
    this.current = [...jobs.values()];
  }
}
