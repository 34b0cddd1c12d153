// The blocks of the pcapng files that rdmamon writes: one interface for netlink, one for notes, and maybe one for MADs.
import { concat } from "./chunks.ts";
import { NETLINK_RDMA } from "../protocol/schema/netlink.ts";

/** The version of the notes in a recording, which docs/captures.md describes. */
export const FORMAT_VERSION = 1;

const SECTION = 0x0a0d0d0a, INTERFACE = 1, SIMPLE_PACKET = 3, ENHANCED_PACKET = 6;
const LINK_ERF = 197, LINK_NETLINK = 253, LINK_EXPORTED_PDU = 252;
const OPTION_NAME = 2, OPTION_APPLICATION = 4;
const ERF_INFINIBAND = 21, ERF_VARYING_LENGTH = 4;
const ARPHRD_NETLINK = 824, TO_USER = 6, TO_KERNEL = 7;
const utf8 = new TextEncoder();
/** The tag that names Wireshark's dissector, and the tag that ends the list. */
const JSON_PDU = Uint8Array.of(0, 12, 0, 4, ...utf8.encode("json"), 0, 0, 0, 0);

function block(type: number, words: readonly number[], ...parts: Uint8Array[]): Uint8Array {
  const start = 8 + 4 * words.length, size = start + parts.reduce((sum, part) => sum + part.length, 0);
  const bytes = new Uint8Array(Math.ceil(size / 4) * 4 + 4), view = new DataView(bytes.buffer);
  [type, bytes.length, ...words].forEach((word, i) => view.setUint32(4 * i, word, true));
  parts.reduce((at, part) => (bytes.set(part, at), at + part.length), start);
  view.setUint32(bytes.length - 4, bytes.length, true);
  return bytes;
}

/** One option, and the end of the list. */
function onlyOption(code: number, ascii: string): Uint8Array {
  const bytes = new Uint8Array(Math.ceil(ascii.length / 4) * 4 + 8);
  bytes.set([code, 0, ascii.length, 0, ...utf8.encode(ascii)]);
  return bytes;
}

export function fileHeader(): Uint8Array {
  return concat([
    block(SECTION, [0x1a2b3c4d, 1, -1, -1], onlyOption(OPTION_APPLICATION, "rdmamon")),
    block(INTERFACE, [LINK_NETLINK, 0], onlyOption(OPTION_NAME, "nlrdma")),
    block(INTERFACE, [LINK_EXPORTED_PDU, 0], onlyOption(OPTION_NAME, "notes")),
  ]);
}

function packet(interfaceId: number, milliseconds: number, header: Uint8Array, payload: Uint8Array): Uint8Array {
  const microseconds = Math.round(milliseconds * 1000), size = header.length + payload.length;
  const words = [interfaceId, Math.floor(microseconds / 2 ** 32), microseconds % 2 ** 32, size, size];
  return block(ENHANCED_PACKET, words, header, payload);
}

export function netlinkPacket(milliseconds: number | undefined, toKernel: boolean, datagram: Uint8Array): Uint8Array {
  const header = new Uint8Array(16), view = new DataView(header.buffer);
  view.setUint16(0, toKernel ? TO_KERNEL : TO_USER);
  view.setUint16(2, ARPHRD_NETLINK);
  view.setUint16(14, NETLINK_RDMA);
  if (milliseconds === undefined) return block(SIMPLE_PACKET, [header.length + datagram.length], header, datagram);
  return packet(0, milliseconds, header, datagram);
}

export function notePacket(milliseconds: number, json: string): Uint8Array {
  return packet(1, milliseconds, JSON_PDU, utf8.encode(json));
}

/** Must come once in a file, before its first `infinibandPacket`. */
export function infinibandInterface(): Uint8Array {
  return block(INTERFACE, [LINK_ERF, 0], onlyOption(OPTION_NAME, "umad"));
}

/** In ERF, as ibdump writes it: Wireshark 4.0 does not read link type 247. */
export function infinibandPacket(milliseconds: number, bytes: Uint8Array): Uint8Array {
  const header = new Uint8Array(16), view = new DataView(header.buffer);
  view.setUint32(0, milliseconds % 1000 / 1000 * 2 ** 32, true);
  view.setUint32(4, milliseconds / 1000, true);
  header.set([ERF_INFINIBAND, ERF_VARYING_LENGTH], 8);
  view.setUint16(10, header.length + bytes.length);
  view.setUint16(14, bytes.length);
  return packet(2, milliseconds, header, bytes);
}
