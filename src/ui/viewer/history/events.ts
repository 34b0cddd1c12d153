import type { TrackedPort } from "../../../analysis/counters/tracker.ts";
import type { DeviceEvent } from "../../../sources/source.ts";
import { printable } from "../../../base/text/escape.ts";
import { formatInterval } from "../format.ts";
import type { Tone } from "../table.ts";
import type { TimelineEvent } from "../model/history.ts";

const MOST_EVENTS = 10_000;

function describe(
  { kind, attributes: { event_type, ndev_name, ndev_index } }: DeviceEvent,
  oldName?: string,
): [string, Tone] {
  if (kind === "overflow") return ["The kernel dropped events", "warning"];
  const netdev = ndev_name ?? (ndev_index === undefined ? "" : `with index ${ndev_index}`);
  const known: Record<string, [string, Tone]> = {
    REGISTER: ["Device added", "good"],
    UNREGISTER: ["Device removed", "critical"],
    RENAME: [oldName ? `Renamed from ${oldName}` : "Renamed", "quiet"],
    NETDEV_ATTACH: [`Netdev attached: ${netdev}`, "quiet"],
    NETDEV_DETACH: ["Netdev detached", "warning"],
    NETDEV_RENAME: [`Netdev renamed to ${netdev}`, "quiet"],
  };
  return known[event_type ?? ""] ?? [`Unknown event ${event_type}`, "quiet"];
}

/** The kernel's events, and what it has no event for: ports going up and down, counters reset or stopping. */
export class EventLog {
  count = 0;
  readonly #events: TimelineEvent[] = [];
  /** Kernels before 6.12 report nothing, so changes of identity are also taken from the samples. */
  readonly #deduced: TimelineEvent[] = [];
  #hasKernelEvents = false;

  addKernelEvent(event: DeviceEvent, time: number, oldName: string | undefined): void {
    const { dev_name, dev_index, port_index } = event.attributes, [text, tone] = describe(event, oldName);
    const device = dev_name ?? oldName ?? (dev_index === undefined ? undefined : `index ${dev_index}`);
    this.#hasKernelEvents = true;
    this.#add({ time, device, port: port_index, text: event.kind === "inferred" ? `${text} (inferred)` : text, tone });
  }

  addChanges(before: TrackedPort | undefined, now: TrackedPort, time: number): void {
    const place = { time, device: now.device, port: now.port ?? undefined };
    if (before && this.#deduced.length < MOST_EVENTS) {
      if (now.renamedFrom) this.#deduced.push({ ...place, text: `Renamed from ${now.renamedFrom}`, tone: "quiet" });
      if (now.readded) this.#deduced.push({ ...place, text: "Device added again", tone: "good" });
      if (before.present && !now.present) this.#deduced.push({ ...place, text: "Device removed", tone: "critical" });
    }
    if (before?.state && now.state && before.state !== now.state) {
      this.#add({
        ...place,
        text: `${before.state} → ${now.state}`,
        tone: now.state === "ACTIVE" ? "good" : "critical",
      });
    }
    if (!before || now.readded) return;
    if (now.counters.some(({ last }) => last.status === "reset")) {
      this.#add({ ...place, text: "Counters reset", tone: "warning", isOfCounters: true });
    }
    for (const { id, name, saturated } of now.counters) {
      if (saturated && before.counters.find((counter) => counter.id === id)?.saturated === false) {
        this.#add({ ...place, text: `${name} saturated`, tone: "critical", isOfCounters: true });
      }
    }
  }

  addClockJump(time: number, milliseconds: number): void {
    const text = `The host's clock was set ${milliseconds < 0 ? "back" : "forward"} by ${
      formatInterval(Math.abs(milliseconds))
    }; times here do not follow`;
    this.#add({ time, text, tone: "quiet" });
  }

  finish(): TimelineEvent[] {
    if (!this.#hasKernelEvents) { for (const event of this.#deduced.splice(0)) this.#add(event); }
    return this.#events.sort((a, b) => a.time - b.time)
      .map((event) => ({ ...event, text: printable(event.text) }));
  }

  #add(event: TimelineEvent): void {
    if (++this.count <= MOST_EVENTS) this.#events.push(event);
  }
}
