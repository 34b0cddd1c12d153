// Turns an exchange back into datagrams. Only its decoded values go into them, and none of the original bytes.
import { concat } from "../../capture/chunks.ts";
import { encodeNetlink } from "../../protocol/nldev/encode.ts";
import { CONTROL_MESSAGES, NLM_F_ACK, NLM_F_DUMP, NLM_F_MULTI, NLM_F_REQUEST } from "../../protocol/schema/netlink.ts";
import type { Refusal } from "../../sources/failures.ts";
import { type Exchange, replyCommandOf } from "../../sources/replay/pairing.ts";

const HEADER_BYTES = 16;
/** An `ERROR` repeats only the header of the request. */
const NLM_F_CAPPED = 0x100;
/** Attributes follow the error number. */
const NLM_F_ACK_TLVS = 0x200;
const NLMSGERR_ATTR_MSG = 1;
const MAX_MESSAGE_BYTES = 1024;
/** The socket's address. Any number but the kernel's 0 will do. */
const PORT_ID = 1;

function messageAttribute(text: string): Uint8Array {
  const utf8 = new TextEncoder().encode(text).subarray(0, MAX_MESSAGE_BYTES);
  const length = 4 + utf8.length + 1;
  const attribute = new Uint8Array(Math.ceil(length / 4) * 4);
  const view = new DataView(attribute.buffer);
  view.setUint16(0, length, true);
  view.setUint16(2, NLMSGERR_ATTR_MSG, true);
  attribute.set(utf8, 4);
  return attribute;
}

/** The `DONE` that ends a dump, or the `ERROR` that acknowledges or refuses any other request. */
function encodeEnding(request: Uint8Array, isDump: boolean, seq: number, refusal: Refusal | undefined): Uint8Array {
  const echo = request.subarray(0, isDump ? 0 : HEADER_BYTES);
  const explanation = refusal?.message === undefined ? [] : [messageAttribute(refusal.message)];
  const bytes = concat([new Uint8Array(HEADER_BYTES + 4), echo, ...explanation]);
  const view = new DataView(bytes.buffer);
  view.setUint32(0, bytes.length, true);
  view.setUint16(4, isDump ? CONTROL_MESSAGES.DONE : CONTROL_MESSAGES.ERROR, true);
  view.setUint16(6, (isDump ? NLM_F_MULTI : NLM_F_CAPPED) | (explanation.length > 0 ? NLM_F_ACK_TLVS : 0), true);
  view.setUint32(8, seq, true);
  view.setUint32(12, PORT_ID, true);
  view.setInt32(HEADER_BYTES, -(refusal?.errno ?? 0), true);
  return bytes;
}

/** The request first. An incomplete dump gets no end, so that a replay again takes it for a part. */
export function encodeExchange({ request, replies, refusal, isComplete }: Exchange, seq: number): Uint8Array[] {
  const { command, attributes, isDump = false } = request;
  const flags = NLM_F_REQUEST | NLM_F_ACK | (isDump ? NLM_F_DUMP : 0);
  const encodedRequest = encodeNetlink({ command, attributes, seq, flags });
  const header = { command: replyCommandOf(command), seq, port_id: PORT_ID, flags: isDump ? NLM_F_MULTI : 0 };
  // A replay takes no notice of a dump that has neither a reply nor an end.
  const shown = isComplete || replies.length > 0 ? replies : [{ dev_index: attributes.dev_index }];
  const datagrams = [encodedRequest].concat(shown.map((reply) => encodeNetlink({ ...header, attributes: reply })));
  if (isComplete) datagrams.push(encodeEnding(encodedRequest, isDump, seq, refusal));
  return datagrams;
}
