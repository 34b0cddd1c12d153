import type { DeviceEvent } from "../../../sources/source.ts";
import { printable } from "../../../base/text/escape.ts";
import { formatTime } from "../../../base/time.ts";
import { field } from "../fields.ts";
import type { Plan } from "../plan.ts";
import { rowToJson, rowToText } from "../render.ts";
import { eventRow } from "../rows/devices.ts";

export function monitorGrammar(): Plan {
  return { kind: "monitor" };
}

/** One line. An event that was worked out after the kernel dropped some is marked as such. */
export function formatEvent(event: DeviceEvent, style: { json?: boolean; timestamp?: boolean }): string {
  const time = style.timestamp ? formatTime(event.time) : undefined;
  const inferred = field("inferred", event.kind === "inferred" || undefined, " (inferred)");
  const [type, ...subject] = [...eventRow(event.attributes), inferred];
  if (style.json) return `${rowToJson([field("time", time), type, ...subject])}\n`;
  return `${time ? `${time} ` : ""}${printable(String(type.value))}\t${rowToText(subject)}`;
}
