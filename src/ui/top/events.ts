import type { PortChange } from "../../analysis/health/changes.ts";
import { isActive } from "../../analysis/health/changes.ts";
import type { DeviceEvent } from "../../sources/source.ts";
import { portName } from "../../base/text/port-name.ts";
import { formatSpeed } from "../../base/units.ts";

export interface LoggedEvent {
  /** Milliseconds since 1970. */
  time: number;
  subject: string;
  text: string;
  isBad?: boolean;
  /** For what the kernel and a comparison of samples can both report. */
  sameAs?: "added" | "removed" | "renamed";
}

const KEPT = 100;
const DEVICE_EVENTS: Readonly<Record<string, LoggedEvent["sameAs"]>> = {
  REGISTER: "added",
  UNREGISTER: "removed",
  RENAME: "renamed",
};
const NETDEV_EVENTS: Readonly<Record<string, string>> = {
  NETDEV_ATTACH: "attached to netdev",
  NETDEV_DETACH: "detached from its netdev",
  NETDEV_RENAME: "its netdev is now",
};

function fromKernel({ kind, time, attributes }: DeviceEvent): LoggedEvent {
  if (kind === "overflow") return { time, subject: "", text: "the kernel dropped some events", isBad: true };
  const { event_type: type = "", dev_name: device, port_index: port, ndev_name: netdev = "" } = attributes;
  const sameAs = DEVICE_EVENTS[type];
  if (sameAs) return { time, subject: device ?? "", text: sameAs, sameAs, isBad: sameAs === "removed" };
  return { time, subject: portName({ device, port }), text: `${NETDEV_EVENTS[type] ?? `event ${type}`} ${netdev}` };
}

function fromChange({ kind, time, port, before }: PortChange): LoggedEvent {
  if (kind === "state") {
    return {
      time,
      subject: portName(port),
      text: `went from ${before!.state} to ${port.state}`,
      isBad: !isActive(port),
    };
  }
  if (kind === "speed") {
    const text = `went from ${formatSpeed(before!.speed!)} to ${formatSpeed(port.speed!)}`;
    return { time, subject: portName(port), text, isBad: port.speed! < before!.speed! };
  }
  const text = kind === "renamed" ? `renamed from ${before!.device}` : kind;
  return { time, subject: port.device, text, sameAs: kind, isBad: kind === "removed" };
}

/** The kernel's events, and what samples show that it does not report: on Linux 6.1 that is everything. */
export class EventLog {
  /** The latest last. */
  events: LoggedEvent[] = [];
  /** What each side reported at the previous sample and the other did not: it may at this one. */
  #lone: { kernel: LoggedEvent[]; sampled: LoggedEvent[] } = { kernel: [], sampled: [] };

  add(kernelEvents: readonly DeviceEvent[], changes: readonly PortChange[]): void {
    const isSame = (a: LoggedEvent, b: LoggedEvent): boolean =>
      a.sameAs !== undefined && a.sameAs === b.sameAs && a.subject === b.subject;
    const kernel = kernelEvents.slice(-KEPT).map(fromKernel)
      .filter((event) => !this.#lone.sampled.some((other) => isSame(event, other)));
    const twins = [...this.#lone.kernel, ...kernel], matched = new Set<LoggedEvent>(), sampled: LoggedEvent[] = [];
    for (const event of changes.map(fromChange)) {
      // Each port of a device reports the device's change.
      const twin = [...twins, ...sampled].findLast((other) => isSame(event, other));
      if (twin) matched.add(Object.assign(twin, { text: event.text }));
      else sampled.push(event);
    }
    this.#lone = { kernel: kernel.filter((event) => !matched.has(event)), sampled };
    this.events = [...this.events, ...kernel, ...sampled].slice(-KEPT);
  }
}
