// A stored message as text. The core renders it from its bytes, as it does for `decode`.
import { type Field, parseLayout } from "../../../protocol/core/layout.ts";
import { renderMad } from "../../../protocol/core/mad.ts";
import { renderNetlink } from "../../../protocol/core/netlink.ts";
import type { MessageFault } from "../../../protocol/messages.ts";
import { Format } from "../../../protocol/schema/abi.ts";
import { NLM_F_ACK, NLM_F_DUMP, NLM_F_MULTI, NLM_F_REQUEST } from "../../../protocol/schema/netlink.ts";
import { formatClock } from "../format.ts";
import type { Tone, TreeField } from "../table.ts";
import type { StoredMessage } from "./store.ts";

const NETLINK_HEADER_SIZE = 16, MAD_SIZE = 256;
const MAX_CONTENTS_LENGTH = 1000;

/** The start of a rendered line repeats the other columns, so it is cut off. */
const NETLINK_START = /^.*? flags=0x\w+ ?(dev_index=\d+ dev_name=\S+ (?=\w+=))?/;
const MAD_START = /^\S+ \S+ mad (?:\S+ ){3}((?:\S+ )*?)(tid=\w+) ?(.*)/;
/** Without its packet, the core cannot tell a truncated message from a wrong length. The stored fault can. */
const RENDERED_FAULT = / error=\{code=.*/;

function render({ bytes, label }: StoredMessage, format: number): string {
  if (label.family !== undefined) return renderNetlink(bytes, format, label.family, label.genericFamilies);
  return renderMad(bytes.subarray(0, MAD_SIZE), format);
}

export function describeFault({ what, offset, path }: MessageFault): string {
  return `malformed: ${what}, at offset ${offset}${path && ` in ${path}`}`;
}

export function contentsOf(message: StoredMessage): string {
  const line = render(message, Format.Line).trimEnd().replace(RENDERED_FAULT, "");
  const contents = message.label.protocol === "mad"
    ? line.replace(MAD_START, "$1$3 $2")
    : line.replace(NETLINK_START, "");
  if (message.fault) return `${describeFault(message.fault)}. ${contents}`;
  return contents.trim();
}

export function cellsOf(message: StoredMessage): string[] {
  const { frame, time, bytes, label: { protocol, command, direction, place } } = message;
  const contents = contentsOf(message).slice(0, MAX_CONTENTS_LENGTH);
  return [String(frame), formatClock(time, 6), protocol, command, direction, place, String(bytes.length), contents];
}

export function toneOf({ fault, label }: StoredMessage): Tone | undefined {
  return fault ? "critical" : label.tone;
}

function flagNames(flags: number): string[] {
  const isRequest = (flags & NLM_F_REQUEST) !== 0;
  // The bits above these mean one thing in a request and another in an acknowledgement.
  const known = { REQUEST: NLM_F_REQUEST, MULTI: NLM_F_MULTI, ACK: NLM_F_ACK, ...isRequest && { DUMP: NLM_F_DUMP } };
  return Object.entries(known).filter(([, bits]) => (flags & bits) === bits).map(([name]) => name);
}

function leaf(label: string, offset: number, length: number, values?: TreeField["values"]): TreeField {
  return { label, offset, length, children: [], values };
}

/** `decode --tree` puts a netlink header on the first line, where it has no bytes of its own. */
function netlinkHeader({ bytes, label }: StoredMessage, headline: string): TreeField {
  const view = new DataView(bytes.buffer, bytes.byteOffset), isLittleEndian = !headline.includes(" big_endian=true");
  const type = `0x${view.getUint16(4, isLittleEndian).toString(16)}`;
  const flags = view.getUint16(6, isLittleEndian), hexFlags = `0x${flags.toString(16)}`, names = flagNames(flags);
  const children = [
    leaf(`length: ${view.getUint32(0, isLittleEndian)}`, 0, 4),
    leaf(`type: ${type} (${label.command})`, 4, 2, [type]),
    leaf(`flags: ${hexFlags}${names.length > 0 ? ` (${names.join(", ")})` : ""}`, 6, 2, [hexFlags, ...names]),
    leaf(`seq: ${view.getUint32(8, isLittleEndian)}`, 8, 4),
    leaf(`port_id: ${view.getUint32(12, isLittleEndian)}`, 12, 4),
  ];
  return { label: "header", offset: 0, length: NETLINK_HEADER_SIZE, children };
}

/** The core lists a MAD's saturated counters after its fields, where they are easy to miss. */
function warnOfSaturation(fields: TreeField[]): void {
  const saturated = fields.find(({ label }) => label === "saturated")?.children ?? [];
  for (const { label: name } of saturated) {
    const counter = fields.find(({ label }) => label.startsWith(`${name}: `));
    if (counter) counter.warning = "saturated";
  }
}

export function layoutOf(message: StoredMessage): string {
  return render(message, Format.Layout);
}

export function treeOf(message: StoredMessage, layout: string = layoutOf(message)): TreeField[] {
  const { bytes, fault, label } = message, root: Field | undefined = parseLayout(layout);
  const hasHeader = label.family !== undefined && bytes.length >= NETLINK_HEADER_SIZE;
  const [, errno] = hasHeader && / errno=(-?\d+(?: E[A-Z\d]+)?)/.exec(root.label) || [];
  const fields = root?.children.filter(({ label }) => !fault || label !== "error") ?? [];
  if (label.protocol === "mad") warnOfSaturation(fields);
  return [
    ...fault ? [leaf(describeFault(fault), fault.offset, Math.min(4, bytes.length - fault.offset))] : [],
    ...hasHeader ? [netlinkHeader(message, root.label)] : [],
    ...errno ? [{ ...leaf(`errno: ${errno}`, NETLINK_HEADER_SIZE, 4), values: [errno, ...errno.split(" ")] }] : [],
    ...fields,
  ];
}
