// What happened to ports between two samples. The kernel has no event for a link that goes up or down.
import { CounterTracker, type TrackedPort } from "../counters/tracker.ts";
import type { Sample } from "../counters/types.ts";

export interface PortChange {
  kind: "added" | "removed" | "renamed" | "state" | "speed";
  /** Milliseconds since 1970: when it was seen. */
  time: number;
  port: TrackedPort;
  /** As it was last seen; absent for a port that is new. */
  before?: TrackedPort;
}

export function isActive({ state }: { state?: string }): boolean {
  return state === "ACTIVE" || state === "ACTIVE_DEFER";
}

/** False also where the state is not known. */
export function isInactive(port: { state?: string }): boolean {
  return port.state !== undefined && !isActive(port);
}

function differences(before: TrackedPort, port: TrackedPort): PortChange["kind"][] {
  const differs = (key: "device" | "state" | "speed"): boolean =>
    before[key] !== undefined && port[key] !== undefined && before[key] !== port[key];
  if (port.readded) return ["removed", "added"];
  return [
    ...differs("device") ? ["renamed" as const] : [],
    ...differs("state") ? ["state" as const] : [],
    // A port without a link reports a speed that means nothing.
    ...differs("speed") && isActive(before) && isActive(port) ? ["speed" as const] : [],
  ];
}

export class PortWatch {
  readonly #tracker = new CounterTracker();
  #known: Map<number, TrackedPort> | undefined;
  /** By index, the name that each device had when it was last read. */
  #readAs = new Map<number | undefined, string | undefined>();

  /** `ports` are those that exist: one whose device is listed but could not be read is there, and not `present`. */
  update(sample: Sample): { ports: TrackedPort[]; changes: PortChange[] } {
    const unread = sample.devices.filter(({ ports }) => ports.length === 0)
      .flatMap(({ name, netlink }) => [name, this.#readAs.get(netlink?.index)]);
    this.#readAs = new Map(
      sample.devices.flatMap(({ name, netlink, ports }) =>
        netlink ? [[netlink.index, ports.length > 0 ? name : this.#readAs.get(netlink.index)]] : []
      ),
    );
    const known = this.#known, changes: PortChange[] = [], { time } = sample;
    const ports = this.#tracker.update(sample).filter(({ id, present, device }) =>
      present || (known?.has(id) && unread.includes(device))
    );
    const existing = this.#known = new Map(ports.map((port) => [port.id, port]));
    for (const [id, before] of known ?? []) {
      if (!existing.has(id)) changes.push({ kind: "removed", time, port: before, before });
    }
    for (const port of known ? ports : []) {
      const before = known!.get(port.id);
      for (const kind of before ? differences(before, port) : ["added" as const]) {
        changes.push({ kind, time, port: kind === "removed" ? before! : port, before });
      }
    }
    return { ports, changes: changes.filter(({ port }) => port.port !== null) };
  }
}
