// A stored message as text. The core renders it from its bytes, as it does for `decode`.
import { type Field, parseLayout } from "../../../protocol/core/layout.ts";
import { renderMad } from "../../../protocol/core/mad.ts";
import { decodeNetlink, renderNetlink } from "../../../protocol/core/netlink.ts";
import type { MessageFault } from "../../../protocol/messages.ts";
import { Format } from "../../../protocol/schema/abi.ts";
import { NLM_F_ACK, NLM_F_DUMP, NLM_F_MULTI, NLM_F_REQUEST } from "../../../protocol/schema/netlink.ts";
import { formatClock } from "../format.ts";
import type { Query } from "../query.ts";
import type { Tone } from "../table.ts";
import type { StoredMessage } from "./store.ts";

const NETLINK_HEADER_SIZE = 16, MAD_SIZE = 256;
const LONGEST_CONTENTS = 1000;

/** The start of a line says what the other columns do. */
const NETLINK_START = /^.*? flags=0x\w+ ?(dev_index=\d+ dev_name=\S+ (?=\w+=))?/;
const MAD_START = /^\S+ \S+ mad (?:\S+ ){3}((?:\S+ )*?)(tid=\w+) ?(.*)/;
/** Without its packet, the core cannot tell a message that was cut from one that lies. The stored fault can. */
const RENDERED_FAULT = / error=\{code=.*/;

function render({ bytes, label }: StoredMessage, format: number): string {
  if (label.family !== undefined) return renderNetlink(bytes, format, label.family, label.genericFamilies);
  return renderMad(bytes.subarray(0, MAD_SIZE), format);
}

function describeFault({ what, offset, path }: MessageFault): string {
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
  const contents = contentsOf(message).slice(0, LONGEST_CONTENTS);
  return [String(frame), formatClock(time, 6), protocol, command, direction, place, String(bytes.length), contents];
}

export function toneOf({ fault, label }: StoredMessage): Tone | undefined {
  return fault ? "critical" : label.tone;
}

export function matches(message: StoredMessage, query: Query): boolean {
  const { frame, fault, label: { protocol, command, direction, place } } = message;
  const columns = `frame=${frame} protocol=${protocol} command=${command} direction=${direction} where=${place}`;
  return query.matches(
    fault ? `${columns} ${describeFault(fault)}` : columns,
    // The first words would make an acknowledgement an ERROR again.
    () => render(message, Format.Tree).replace(/^1 - (nldev \S+|netlink ERROR)/, ""),
  );
}

function flagNames(flags: number): string {
  const isRequest = (flags & NLM_F_REQUEST) !== 0;
  // The bits above these mean one thing in a request and another in an acknowledgement.
  const known = { REQUEST: NLM_F_REQUEST, MULTI: NLM_F_MULTI, ACK: NLM_F_ACK, ...isRequest && { DUMP: NLM_F_DUMP } };
  const names = Object.entries(known).filter(([, bits]) => (flags & bits) === bits).map(([name]) => name);
  return names.length > 0 ? ` (${names.join(", ")})` : "";
}

function leaf(label: string, offset: number, length: number): Field {
  return { label, offset, length, children: [] };
}

/** `decode --tree` puts a netlink header on the first line, where it has no bytes of its own. */
function netlinkHeader({ bytes, label }: StoredMessage): Field {
  const [{ flags, seq, port_id, big_endian }] = decodeNetlink(bytes, label.family);
  const view = new DataView(bytes.buffer, bytes.byteOffset);
  const children = [
    leaf(`length: ${view.getUint32(0, !big_endian)}`, 0, 4),
    leaf(`type: 0x${view.getUint16(4, !big_endian).toString(16)} (${label.command})`, 4, 2),
    leaf(`flags: 0x${flags.toString(16)}${flagNames(flags)}`, 6, 2),
    leaf(`seq: ${seq}`, 8, 4),
    leaf(`port_id: ${port_id}`, 12, 4),
  ];
  return { label: "header", offset: 0, length: NETLINK_HEADER_SIZE, children };
}

export function fieldsOf(message: StoredMessage): Field[] {
  const { bytes, fault, label } = message, root: Field | undefined = parseLayout(render(message, Format.Layout));
  const hasHeader = label.family !== undefined && bytes.length >= NETLINK_HEADER_SIZE;
  const [, errno] = hasHeader && / errno=(-?\d+(?: E[A-Z\d]+)?)/.exec(root.label) || [];
  return [
    ...fault ? [leaf(describeFault(fault), fault.offset, Math.min(4, bytes.length - fault.offset))] : [],
    ...hasHeader ? [netlinkHeader(message)] : [],
    ...errno ? [leaf(`errno: ${errno}`, NETLINK_HEADER_SIZE, 4)] : [],
    ...root?.children.filter(({ label }) => !fault || label !== "error") ?? [],
  ];
}
