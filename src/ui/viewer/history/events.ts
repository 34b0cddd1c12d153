// The events on the viewer's timeline.
import type { TrackedPort } from "../../../analysis/counters/tracker.ts";
import type { LoggedChange } from "../../../analysis/sampling/change-log.ts";
import { printable } from "../../../base/text/escape.ts";
import { formatSpeed } from "../../../base/units.ts";
import { formatInterval } from "../format.ts";
import type { Tone } from "../table.ts";
import type { TimelineEvent } from "../model/history.ts";

const MAX_EVENTS: number = 10_000;

function netdevOf({ netdev, netdevIndex }: { netdev?: string; netdevIndex?: number }): string {
  return netdev ?? (netdevIndex === undefined ? "" : `with index ${netdevIndex}`);
}

function wordsFor(change: LoggedChange): [text: string, tone: Tone] {
  switch (change.kind) {
    case "events_dropped":
      return ["The kernel dropped events", "warning"];
    case "added":
      return ["Device added", "good"];
    case "removed":
      return ["Device removed", "critical"];
    case "renamed":
      return [change.from === undefined ? "Renamed" : `Renamed from ${change.from}`, "quiet"];
    case "state":
      return [`${change.from} → ${change.to}`, change.to === "ACTIVE" ? "good" : "critical"];
    case "speed":
      return [`${formatSpeed(change.from)} → ${formatSpeed(change.to)}`, change.to < change.from ? "warning" : "good"];
    case "netdev_attached":
      return [`Netdev attached: ${netdevOf(change)}`, "quiet"];
    case "netdev_detached":
      return ["Netdev detached", "warning"];
    case "netdev_renamed":
      return [`Netdev renamed to ${netdevOf(change)}`, "quiet"];
    case "unknown_event":
      return [`Unknown event ${change.type}`, "quiet"];
  }
}

/** Changes of devices and links, counters that were reset or stopped, and jumps of the host's clock. */
export class TimelineEvents {
  count: number = 0;
  readonly #events: TimelineEvent[] = [];

  addChange(change: LoggedChange, time: number, readAt: number): void {
    const [words, tone] = wordsFor(change);
    const text = change.origin === "inferred" ? `${words} (inferred)` : words;
    this.#add({ time, readAt, device: change.device, port: change.port, text, tone });
  }

  addCounterEvents(before: TrackedPort, now: TrackedPort, time: number, timeOf: (clock: number) => number): void {
    if (now.readded) return;
    const place = { time, device: now.device, port: now.port ?? undefined, isOfCounters: true };
    const reset = now.counters.find(({ last }) => last.status === "reset");
    if (reset) this.#add({ ...place, readAt: timeOf(reset.clock), text: "Counters reset", tone: "warning" });
    const wrong = now.counters.filter(({ id, rejected }) =>
      rejected && !before.counters.find((counter) => counter.id === id)?.rejected
    );
    if (wrong.length > 0) {
      const others = wrong.length > 1 ? ` and ${wrong.length - 1} more` : "";
      const text = `No rate for ${wrong[0].name}${others}: ${wrong[0].rejected}`;
      this.#add({ ...place, readAt: timeOf(wrong[0].clock), text, tone: "warning", isOfCounters: false });
    }
    for (const { id, name, saturated, clock } of now.counters) {
      if (saturated && before.counters.find((counter) => counter.id === id)?.saturated === false) {
        this.#add({ ...place, readAt: timeOf(clock), text: `${name} saturated`, tone: "critical" });
      }
    }
  }

  addClockJump(time: number, milliseconds: number): void {
    const direction = milliseconds < 0 ? "back" : "forward";
    const amount = formatInterval(Math.abs(milliseconds));
    const text = `The host's clock was set ${direction} by ${amount}; times here do not follow`;
    this.#add({ time, text, tone: "quiet" });
  }

  finish(): TimelineEvent[] {
    return this.#events.sort((a, b) => a.time - b.time).map((event) => ({ ...event, text: printable(event.text) }));
  }

  #add(event: TimelineEvent): void {
    if (++this.count <= MAX_EVENTS) this.#events.push(event);
  }
}
