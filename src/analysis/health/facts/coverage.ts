import { isTrouble } from "../../counters/meanings.ts";
import type { TrackedCounter, TrackedPort } from "../../counters/tracker.ts";
import type { DeviceSample } from "../../counters/types.ts";
import type { Fact, Observation } from "../rule.ts";

/** Whether a counter shows trouble on the link. The connection manager's counters do not. */
export function watchesLink({ category, group, supersededBy }: TrackedCounter): boolean {
  return isTrouble(category) && group !== "cm" && !supersededBy;
}

/** Follows which ports were really measured, since nothing to measure is not the same as nothing wrong. */
export class Coverage implements Fact {
  /** The IDs of the ports that gave two readings of an error counter. */
  readonly measured = new Set<number>();
  /** The IDs of the ports that appeared in the last sample, too late to be measured. */
  justAdded = new Set<number>();
  /** The devices that failed in the last two samples. One failure is most often a rename or a removal. */
  failingDevices: DeviceSample[] = [];
  #previousPorts: readonly TrackedPort[] = [];
  #failedBefore = new Set<string>();

  observe({ sample, ports, isFirst }: Observation): void {
    const known = new Set(this.#previousPorts.map(({ id }) => id));
    const added = ports.map(({ id }) => id).filter((id) => !known.has(id));
    this.justAdded = new Set(this.measured.size > 0 ? added : []);
    this.#previousPorts = ports;

    const failed = sample.devices.filter(({ errors }) => errors.length > 0);
    this.failingDevices = failed.filter(({ name }) => isFirst || this.#failedBefore.has(name));
    this.#failedBefore = new Set(failed.map(({ name }) => name));

    for (const { id, counters } of ports) {
      if (counters.some((counter) => watchesLink(counter) && counter.last.seconds > 0)) this.measured.add(id);
    }
  }
}
