import { isTrouble } from "../../counters/meanings.ts";
import type { TrackedCounter, TrackedPort } from "../../counters/tracker.ts";
import type { DeviceSample, Group } from "../../counters/types.ts";
import type { BaselineObservation, Fact, Observation } from "../rule.ts";

/** Whether a counter shows trouble on the link. The connection manager's counters do not. */
export function watchesLink({ category, group, supersededBy }: TrackedCounter): boolean {
  return group !== "cm" && !supersededBy && isTrouble(category);
}

/** Optional congestion counters can be turned off at any time, and are not missed. */
export function countsErrors(counter: TrackedCounter): boolean {
  return watchesLink(counter) && counter.category !== "congestion";
}

export function isReadable({ value, rejected }: TrackedCounter): boolean {
  return value !== undefined && !rejected;
}

/** How well one port's errors could be seen. */
export interface PortCoverage {
  /** Whether the adapter gave two readings of an error counter. Those of its netdev are not enough. */
  isMeasured: boolean;
  /** How many error counters can be read now, and the groups of the adapter's own that show trouble. */
  watched: { readable: number; groups: ReadonlySet<Group> };
  /** The samples that have shown the port, and how many of them came before its first readable counter. */
  samples: number;
  blindAtFirst: number;
  firstReadAt?: number;
  /** The port at the latest sample in which the most error counters could be read, and that sample's time. */
  best?: { port: Pick<TrackedPort, "counters">; readable: number; time: number };
  /** How many samples have been worse since. */
  worseSamples: number;
  /** The clock of its newest reading, and the longest time between two readings, in milliseconds. */
  newestClock: number;
  longestGap: number;
  /** Why the port's state could not be read in the last sample, and in how many samples running. */
  stateFailure?: { error: string; samples: number };
}

function watchedOn(port: TrackedPort): PortCoverage["watched"] {
  const counters = port.present ? port.counters.filter((counter) => watchesLink(counter) && isReadable(counter)) : [];
  const groups = new Set(counters.map(({ group }) => group));
  groups.delete("netdev");
  return { readable: counters.filter(countsErrors).length, groups };
}

function update(coverage: PortCoverage, port: TrackedPort, time: number): void {
  if (!port.isSteady) coverage.watched = watchedOn(port);
  const { readable, groups } = coverage.watched;
  let newest = coverage.newestClock;
  for (const counter of port.isSteady ? port.followed : port.counters) {
    // At a steady port, any counter tells when its group was read.
    const isWatched = port.isSteady || watchesLink(counter);
    if (!isWatched || !groups.has(counter.group) || !isReadable(counter)) continue;
    newest = Math.max(newest, counter.clock);
    coverage.firstReadAt ??= time;
    if (counter.last.seconds > 0) coverage.isMeasured = true;
  }
  coverage.samples++;
  if (coverage.firstReadAt === undefined) coverage.blindAtFirst++;
  if (newest > coverage.newestClock && coverage.newestClock > -Infinity) {
    coverage.longestGap = Math.max(coverage.longestGap, newest - coverage.newestClock);
  }
  coverage.newestClock = newest;
  if (port.readded || readable >= (coverage.best?.readable ?? 0)) {
    coverage.best = { port, readable, time };
    coverage.worseSamples = 0;
  } else coverage.worseSamples++;
}

/** A state that a capture merely lacks is no failure. */
function stateErrorOf({ state, device, port }: TrackedPort, devices: readonly DeviceSample[]): string | undefined {
  if (state !== undefined || port === null) return undefined;
  const file = devices.find(({ name }) => name === device)?.files[`ports/${port}/state`];
  if (typeof file === "string") return "it names no state";
  return file?.error;
}

/** Follows which ports were really measured, since nothing to measure is not the same as nothing wrong. */
export class Coverage implements Fact {
  /** By the port's ID. */
  readonly ports = new Map<number, PortCoverage>();
  samples = 0;
  /** The devices that failed or showed no port in the last sample, and in how many samples running they did. */
  failingDevices: { device: DeviceSample; samples: number }[] = [];
  #baseline: { ports: readonly TrackedPort[]; time: number } | undefined;

  /** What a baseline could read is missed if it fails now. After a reboot the driver may be another. */
  baseline({ ports, sample: { time }, hasRebooted }: BaselineObservation): void {
    if (!hasRebooted) this.#baseline = { ports, time };
  }

  observe({ sample, ports }: Observation): void {
    this.samples++;
    const failedBefore = new Map(this.failingDevices.map(({ device, samples }) => [device.name, samples]));
    this.failingDevices = sample.devices.filter(({ errors, ports }) => errors.length > 0 || ports.length === 0)
      .map((device) => ({ device, samples: (failedBefore.get(device.name) ?? 0) + 1 }));
    for (const port of ports) {
      let coverage = this.ports.get(port.id);
      if (!coverage) {
        coverage = {
          isMeasured: false,
          watched: watchedOn(port),
          samples: 0,
          blindAtFirst: 0,
          best: this.#bestAtBaseline(port),
          worseSamples: 0,
          newestClock: -Infinity,
          longestGap: 0,
        };
        this.ports.set(port.id, coverage);
      }
      update(coverage, port, sample.time);
      const error = stateErrorOf(port, sample.devices);
      coverage.stateFailure = error ? { error, samples: (coverage.stateFailure?.samples ?? 0) + 1 } : undefined;
    }
  }

  /** A reloaded driver may lack a counter of the old one, so one that has left its group is not missed. */
  #bestAtBaseline(port: TrackedPort): PortCoverage["best"] {
    const old = this.#baseline?.ports.find(({ id }) => id === port.id);
    if (!old) return undefined;
    const ids = new Set(port.counters.map(({ id }) => id));
    const groups = new Set(port.counters.map(({ group }) => group));
    const counters = old.counters.filter((counter) =>
      countsErrors(counter) && isReadable(counter) && (ids.has(counter.id) || !groups.has(counter.group))
    );
    return { port: { counters }, readable: counters.length, time: this.#baseline!.time };
  }
}
