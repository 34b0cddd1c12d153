import type { NldevAttributes } from "../../../protocol/generated/nldev.ts";
import type { Reading } from "../../../sources/source.ts";
import { attempt } from "../../counters/device.ts";
import { UsageWatch, type WatchedUsage } from "../../processes/watch.ts";
import type { Fact, Observation } from "../rule.ts";

export interface DeviceResources {
  /** The latest dump, which may be from an earlier sample, since dumps are costly. */
  usage: WatchedUsage;
  /** Whether this sample is the first with that dump. */
  isNewDump: boolean;
  /** The counts of each kind of resource and, on recent kernels, the device's limits. */
  summary?: Reading<NldevAttributes[]>;
  /** What `resourcesVersion` said of a capture, so that its dumps are not put together again for each sample. */
  version?: number;
}

const WHY_NOT_CHECKED = {
  qps: "QPs in error and leaks: there is no list of QPs",
  limits: "the devices' limits: none is reported, as with older kernels",
  cgroups: "the limits of cgroups: the owners' cgroups are not known",
} as const;

type Aspect = keyof typeof WHY_NOT_CHECKED;

/** The resources on each device, and who holds them. `finish` dumps them once more. */
export class ResourceUsage implements Fact {
  /** As of the latest sample. */
  devices: DeviceResources[] = [];
  readonly #watch = new UsageWatch();
  readonly #seen = new Set<Aspect>();
  /** The lines for dumps that were given up. One that a kernel or capture merely lacks is no gap of its own. */
  readonly #givenUp = new Set<string>();

  observe(observation: Observation): Promise<void> {
    return this.#read(observation, false);
  }

  finish(observation: Observation): Promise<void> {
    return this.#read(observation, true);
  }

  /** The line for a rule whose aspect no sample showed. */
  notChecked(aspect: Aspect): string[] {
    if (this.#seen.size === 0) return ["QPs in error, leaks and limits: no resource could be listed"];
    return [...this.#seen.has(aspect) ? [] : [WHY_NOT_CHECKED[aspect]], ...this.#givenUp];
  }

  async #read({ source, devices }: Observation, isLast: boolean): Promise<void> {
    const earlier = new Map(this.devices.map((resources) => [resources.usage.device.index, resources]));
    this.#watch.keepOnly(devices);
    this.devices = [];
    for (const device of devices) {
      const before = earlier.get(device.index);
      const version = source.resourcesVersion?.(device);
      const isUnchanged = !isLast && version !== undefined && version === before?.version &&
        device === before.usage.device;
      const usage = isUnchanged ? before.usage : await this.#watch.read(source, device, isLast);
      // A summary that fails needs no error of its own: the limits are then reported as not checked.
      const summary = await attempt([], () => source.resourceSummary(device));
      this.devices.push({ usage, summary, isNewDump: before?.usage.clock !== usage.clock, version });
      if (!isUnchanged) this.#noteWhatIsSeen(usage);
      if (summary?.value.some((row) => row.res_summary_entry_max)) this.#seen.add("limits");
    }
  }

  #noteWhatIsSeen({ device, rows, owners, failures }: WatchedUsage): void {
    for (const [kind, { code }] of Object.entries(failures)) {
      if (code === "timeout" || code === "io") {
        this.#givenUp.add(`the ${kind} list of ${device.name}: its dump did not end`);
      }
    }
    if (rows.qp) this.#seen.add("qps");
    const hasOnlyKernelOwners = Object.keys(rows).length > 0 && owners.every(({ owner }) => owner === "kernel");
    if (hasOnlyKernelOwners || owners.some(({ cgroup }) => cgroup)) this.#seen.add("cgroups");
  }
}
