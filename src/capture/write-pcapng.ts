// The blocks of the pcapng files that rdmamon writes: one interface for netlink, one for notes, and maybe one for MADs.
import { concat } from "./chunks.ts";
import { NETLINK_RDMA } from "../protocol/schema/netlink.ts";
import {
  BlockOption,
  BlockType,
  CookedPacketType,
  ErfFlag,
  ErfType,
  FileMagic,
  HardwareType,
  LinkType,
  PduTag,
} from "../protocol/schema/packet.ts";

/** The version of the notes in a recording, which docs/recording-format.md describes. */
export const FORMAT_VERSION = 1;

const utf8 = new TextEncoder();
/** The tag that names Wireshark's dissector, and the tag that ends the list. */
const JSON_PDU = Uint8Array.of(0, PduTag.DissectorName, 0, 4, ...utf8.encode("json"), 0, PduTag.End, 0, 0);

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
    block(
      BlockType.SectionHeader,
      [FileMagic.PcapngByteOrder, 1, -1, -1],
      onlyOption(BlockOption.Application, "rdmamon"),
    ),
    block(BlockType.InterfaceDescription, [LinkType.Netlink, 0], onlyOption(BlockOption.InterfaceName, "nlrdma")),
    block(BlockType.InterfaceDescription, [LinkType.ExportedPdu, 0], onlyOption(BlockOption.InterfaceName, "notes")),
  ]);
}

function packet(interfaceId: number, milliseconds: number, header: Uint8Array, payload: Uint8Array): Uint8Array {
  const microseconds = Math.round(milliseconds * 1000), size = header.length + payload.length;
  const words = [interfaceId, Math.floor(microseconds / 2 ** 32), microseconds % 2 ** 32, size, size];
  return block(BlockType.EnhancedPacket, words, header, payload);
}

export function netlinkPacket(milliseconds: number | undefined, toKernel: boolean, datagram: Uint8Array): Uint8Array {
  const header = new Uint8Array(16), view = new DataView(header.buffer);
  view.setUint16(0, toKernel ? CookedPacketType.ToKernel : CookedPacketType.ToUser);
  view.setUint16(2, HardwareType.Netlink);
  view.setUint16(14, NETLINK_RDMA);
  if (milliseconds === undefined) {
    return block(BlockType.SimplePacket, [header.length + datagram.length], header, datagram);
  }
  return packet(0, milliseconds, header, datagram);
}

export function notePacket(milliseconds: number, json: string): Uint8Array {
  return packet(1, milliseconds, JSON_PDU, utf8.encode(json));
}

/** Must come once in a file, before its first `infinibandPacket`. */
export function infinibandInterface(): Uint8Array {
  return block(BlockType.InterfaceDescription, [LinkType.Erf, 0], onlyOption(BlockOption.InterfaceName, "umad"));
}

/** In ERF, as ibdump writes it: Wireshark 4.0 does not read link type 247. */
export function infinibandPacket(milliseconds: number, bytes: Uint8Array): Uint8Array {
  const header = new Uint8Array(16), view = new DataView(header.buffer);
  view.setUint32(0, milliseconds % 1000 / 1000 * 2 ** 32, true);
  view.setUint32(4, milliseconds / 1000, true);
  header.set([ErfType.InfiniBand, ErfFlag.VaryingLength], 8);
  view.setUint16(10, header.length + bytes.length);
  view.setUint16(14, bytes.length);
  return packet(2, milliseconds, header, bytes);
}
