import { printable } from "../../../base/text/escape.ts";
import type { PortHistory, TimelineEvent } from "../model/history.ts";
import type { Mark } from "../widgets/time-chart.ts";

interface Place {
  device?: string;
  port?: number | null;
}

export function placeOf({ device = "", port }: Place): string {
  return printable(device) + (typeof port === "number" ? `/${port}` : "");
}

/** What names no device concerns every port, and what names no port concerns all of its device's. */
export function concerns({ device, port }: Place, other: PortHistory): boolean {
  return device === undefined || (other.names.includes(device) && (port ?? other.port) === other.port);
}

export function eventMark(event: TimelineEvent): Mark {
  const place = placeOf(event);
  return { kind: "event", time: event.time, tone: event.tone, text: place ? `${place}: ${event.text}` : event.text };
}
