// One list of changes, from the kernel's events and from what samples show. Linux 6.1 has no events, and 6.12 none for renames.
import type { DeviceEvent, Stamp } from "../../sources/source.ts";
import type { PortChange } from "./changes.ts";

interface Place extends Stamp {
  /** As it was named then. */
  device?: string;
  port?: number;
  /** `inferred`: found by comparing states after the kernel dropped events. */
  origin: "kernel" | "inferred" | "samples";
}

export type LoggedChange =
  & Place
  & (
    | { kind: "added" | "removed" | "events_dropped" }
    | { kind: "renamed"; from?: string }
    | { kind: "state"; from: string; to: string }
    | { kind: "speed"; from: number; to: number }
    | { kind: "netdev_attached" | "netdev_detached" | "netdev_renamed"; netdev?: string; netdevIndex?: number }
    | { kind: "unknown_event"; type: string }
  );

/** What both the kernel and a comparison of samples can report. */
const DEVICE_CHANGES: readonly LoggedChange["kind"][] = ["added", "removed", "renamed"];

function fromEvent({ kind, time, clock, attributes }: DeviceEvent, knownName: string | undefined): LoggedChange {
  if (kind === "overflow") return { kind: "events_dropped", time, clock, origin: "kernel" };
  const { event_type: type, dev_name, dev_index, port_index: port, ndev_name: netdev, ndev_index } = attributes;
  const device = dev_name ?? knownName ?? (dev_index === undefined ? undefined : `index ${dev_index}`);
  const place: Place = { time, clock, device, port, origin: kind };
  switch (type) {
    case "REGISTER":
      return { ...place, kind: "added" };
    case "UNREGISTER":
      return { ...place, kind: "removed" };
    case "RENAME":
      return { ...place, kind: "renamed", from: knownName === device ? undefined : knownName };
    case "NETDEV_ATTACH":
      return { ...place, kind: "netdev_attached", netdev, netdevIndex: ndev_index };
    case "NETDEV_DETACH":
      return { ...place, kind: "netdev_detached", netdev, netdevIndex: ndev_index };
    case "NETDEV_RENAME":
      return { ...place, kind: "netdev_renamed", netdev, netdevIndex: ndev_index };
    default:
      return { ...place, kind: "unknown_event", type: String(type) };
  }
}

function fromSamples({ kind, time, port, before }: PortChange, clock: number): LoggedChange {
  const place: Place = { time, clock, device: port.device, origin: "samples" };
  switch (kind) {
    case "state":
      return { ...place, port: port.port!, kind, from: before!.state!, to: port.state! };
    case "speed":
      return { ...place, port: port.port!, kind, from: before!.speed!, to: port.speed! };
    case "renamed":
      return { ...place, kind, from: before!.device };
    default:
      return { ...place, kind };
  }
}

function isSameChange(a: LoggedChange, b: LoggedChange): boolean {
  return a.kind === b.kind && a.device === b.device && DEVICE_CHANGES.includes(a.kind);
}

/** Merges the two, so that a change that both show is listed once, even if they show it one sample apart. */
export class ChangeLog {
  /** Each device's latest name, by index. */
  readonly #names: Map<number | undefined, string> = new Map();
  /** What one side reported at the previous sample and the other did not. */
  #unpairedEvents: LoggedChange[] = [];
  #unpairedSampled: LoggedChange[] = [];

  /** Tells it the devices of a sample, so that a later rename can say what the name was. */
  noteNames(devices: Iterable<{ index: number; name: string }>): void {
    for (const { index, name } of devices) this.#names.set(index, name);
  }

  /** What is new at the sample taken at `clock`: the kernel's events, then what only the samples show. */
  add(events: readonly DeviceEvent[], changes: readonly PortChange[], clock: number): LoggedChange[] {
    const reported = events.map((event) => this.#describe(event))
      .filter((event) => !this.#unpairedSampled.some((other) => isSameChange(event, other)));
    const candidates = [...this.#unpairedEvents, ...reported];
    const paired = new Set<LoggedChange>();
    const sampled: LoggedChange[] = [];
    for (const change of changes.map((each) => fromSamples(each, clock))) {
      // Each port of a device reports the device's change.
      const twin = [...candidates, ...sampled].findLast((other) => isSameChange(change, other));
      if (twin) paired.add(twin);
      else sampled.push(change);
    }
    this.#unpairedEvents = reported.filter((event) => !paired.has(event));
    this.#unpairedSampled = sampled;
    return [...reported, ...sampled];
  }

  #describe(event: DeviceEvent): LoggedChange {
    const { dev_index: index, dev_name: name, event_type: type } = event.attributes;
    const change = fromEvent(event, this.#names.get(index));
    if (type === "UNREGISTER") this.#names.delete(index);
    else if (index !== undefined && name !== undefined) this.#names.set(index, name);
    return change;
  }
}
