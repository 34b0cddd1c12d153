// Ports with their growth, and what happened to them, at each sample.
import { changesBetween, type PortChange as ChangeOf } from "../sampling/changes.ts";
import { CounterTracker, type TrackedPort } from "./tracker.ts";
import type { Sample } from "./types.ts";

export type PortChange = ChangeOf<TrackedPort>;

export interface PortUpdate {
  /** Those that exist. One whose device is listed but could not be read is here, and not `present`. */
  ports: TrackedPort[];
  /** The same, and those that have been removed. */
  everSeen: TrackedPort[];
  /** Since the sample before. */
  changes: PortChange[];
}

export class PortWatch {
  readonly #tracker: CounterTracker = new CounterTracker();
  /** By id, the ports that existed at the sample before. */
  #existing: Map<number, TrackedPort> | undefined;
  /** By index, the name that each device had when it was last read. */
  #lastReadAs: Map<number | undefined, string | undefined> = new Map();

  update(sample: Sample): PortUpdate {
    const unread = this.#unreadDevices(sample);
    const before = this.#existing;
    const everSeen = this.#tracker.update(sample);
    const ports = everSeen.filter(({ id, present, device }) => present || (before?.has(id) && unread.has(device)));
    this.#existing = new Map(ports.map((port) => [port.id, port]));
    return { ports, everSeen, changes: before ? changesBetween(before, this.#existing, sample.time) : [] };
  }

  /** The devices that are listed but gave no ports, under their present names and those that their ports know. */
  #unreadDevices({ devices }: Sample): Set<string | undefined> {
    const unread = new Set<string | undefined>();
    const readAs = new Map<number | undefined, string | undefined>();
    for (const { name, netlink, ports } of devices) {
      const formerName = this.#lastReadAs.get(netlink?.index);
      if (ports.length === 0) unread.add(name).add(formerName);
      if (netlink) readAs.set(netlink.index, ports.length > 0 ? name : formerName);
    }
    this.#lastReadAs = readAs;
    return unread;
  }
}
