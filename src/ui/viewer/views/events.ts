import { printable } from "../../../base/text/escape.ts";
import type { PortHistory, TimelineEvent } from "../model/history.ts";
import { type Place, portsAt } from "../model/places.ts";
import type { Mark } from "../widgets/time-chart.ts";

/** `mlx5_0/1`, or `storage0/1 (as mlx5_1)` if its device had another name at `time`. */
export function placeLabel(place: Place, ports: readonly PortHistory[], time: number): string {
  const { device, port } = place;
  if (device === undefined) return "";
  const lastName = portsAt(ports, place, time)[0]?.device ?? device;
  const label = typeof port === "number" ? `${lastName}/${port}` : lastName;
  return printable(lastName === device ? label : `${label} (as ${device})`);
}

export function eventMark(event: TimelineEvent, ports: readonly PortHistory[]): Mark {
  const place = placeLabel(event, ports, event.time);
  return { kind: "event", time: event.time, tone: event.tone, text: place ? `${place}: ${event.text}` : event.text };
}
