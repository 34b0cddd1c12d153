// The words for the list of changes.
import type { LoggedChange } from "../../analysis/sampling/change-log.ts";
import { isActive } from "../../analysis/sampling/changes.ts";
import { portName } from "../../base/text/port-name.ts";
import { formatSpeed } from "../../base/units.ts";

export interface LoggedEvent {
  /** Milliseconds since 1970. */
  time: number;
  subject: string;
  text: string;
  isBad?: boolean;
}

function wordsFor(change: LoggedChange): Pick<LoggedEvent, "text" | "isBad"> {
  switch (change.kind) {
    case "events_dropped":
      return { text: "the kernel dropped some events", isBad: true };
    case "added":
    case "removed":
      return { text: change.kind, isBad: change.kind === "removed" };
    case "renamed":
      return { text: change.from === undefined ? "renamed" : `renamed from ${change.from}` };
    case "state":
      return { text: `went from ${change.from} to ${change.to}`, isBad: !isActive({ state: change.to }) };
    case "speed":
      return {
        text: `went from ${formatSpeed(change.from)} to ${formatSpeed(change.to)}`,
        isBad: change.to < change.from,
      };
    case "netdev_attached":
      return { text: `attached to netdev ${change.netdev ?? ""}` };
    case "netdev_detached":
      return { text: `detached from its netdev ${change.netdev ?? ""}` };
    case "netdev_renamed":
      return { text: `its netdev is now ${change.netdev ?? ""}` };
    case "unknown_event":
      return { text: `event ${change.type}` };
  }
}

export function describeChange(change: LoggedChange): LoggedEvent {
  return { time: change.time, subject: portName(change), ...wordsFor(change) };
}
