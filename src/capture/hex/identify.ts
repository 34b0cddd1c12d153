// Tells what pasted bytes are, since nothing around them says.
import { type Loose, LooseDecoder } from "../../protocol/core/loose-decoder.ts";
import { RdmamonError } from "../../base/errors.ts";
import { Format } from "../../protocol/schema/abi.ts";
import { MAD_SIZE } from "../../protocol/schema/mad.ts";
import { HardwareType, LinkType } from "../../protocol/schema/packet.ts";
import { toHex } from "../../base/text/escape.ts";
import { plural } from "../../base/text/plural.ts";

const NETLINK_HEADER_SIZE = 16;
const MAX_NETLINK_MESSAGE_SIZE = 65536;
/** `ib_user_mad` with and without a P_Key index, as in the "send buf" of `perfquery -dd`. */
const UMAD_HEADER_SIZES = [64, 56];
/** In the order in which they are tried. Netlink's header equals that of Linux cooked v1. */
const OTHER_LINK_TYPES = [
  LinkType.LinuxCooked,
  LinkType.LinuxCookedV2,
  LinkType.RawIp,
  LinkType.Erf,
  LinkType.InfiniBand,
];

/** A version, a class and a method, which as a netlink length would be 16 MiB or more in either byte order. */
function startsLikeMad([version, madClass, , method]: Uint8Array): boolean {
  return (version === 1 || version === 0x80) && madClass > 0 && method > 0;
}

function isZeroedMad(bytes: Uint8Array): boolean {
  return bytes.length === MAD_SIZE && bytes.subarray(0, 24).every((byte) => byte === 0);
}

function startsLikeNetlink(bytes: Uint8Array, longest: number): boolean {
  if (bytes.length < 4) return false;
  const view = new DataView(bytes.buffer, bytes.byteOffset);
  return [true, false].map((littleEndian) => view.getUint32(0, littleEndian))
    .some((length) => length >= NETLINK_HEADER_SIZE && length <= longest);
}

/**
 * InfiniBand's link header has no magic number, so a packet that holds no MAD must also have the length that
 * the header declares. Up to six bytes of CRCs and padding may be missing or extra.
 */
function hasLrhLength(bytes: Uint8Array): boolean {
  return Math.abs(((bytes[4] << 8 | bytes[5]) & 0x7ff) * 4 - bytes.length) <= 6;
}

/** A dump can hold thousands of messages, and an instance of the core is too costly for each. */
let sharedProbe: LooseDecoder | undefined;

function asPacket(bytes: Uint8Array, linkTypes: readonly number[]): Loose | undefined {
  const probe = sharedProbe ??= new LooseDecoder(Format.Line);
  return linkTypes.map((kind) => ({ kind, bytes })).find((packet) => {
    const madsBefore = probe.totals().mads.count;
    if (probe.render(packet).length === 0) return false;
    return packet.kind !== LinkType.InfiniBand || hasLrhLength(bytes) || probe.totals().mads.count > madsBefore;
  });
}

export function identify(bytes: Uint8Array): Loose {
  const isCookedNetlink = (bytes[2] << 8 | bytes[3]) === HardwareType.Netlink;
  // A MAC address can start like a MAD or like a netlink length, and the headers after it are the more reliable sign.
  const frame = asPacket(bytes, [LinkType.Ethernet]);
  if (frame) return frame;
  if (bytes.length <= MAD_SIZE && (startsLikeMad(bytes) || isZeroedMad(bytes))) return { kind: "mad", bytes };
  if (startsLikeNetlink(bytes, bytes.length)) return { kind: "netlink", bytes };
  const packet = asPacket(bytes, isCookedNetlink ? [LinkType.LinuxCooked] : OTHER_LINK_TYPES);
  if (packet) return packet;
  const tail = bytes.subarray(-MAD_SIZE);
  if (UMAD_HEADER_SIZES.includes(bytes.length - MAD_SIZE) && startsLikeMad(tail)) return { kind: "mad", bytes: tail };
  if (startsLikeNetlink(bytes, MAX_NETLINK_MESSAGE_SIZE)) return { kind: "netlink", bytes };
  const cause = startsLikeMad(bytes)
    ? "start like a MAD, but a MAD has 256. Paste one MAD alone"
    : `start with ${toHex(bytes.subarray(0, 4))}, which is neither a netlink length nor a MAD's header, and they are ` +
      "no packet that holds one. Paste from the message's first byte";
  throw new RdmamonError("invalid", `The ${plural(bytes.length, "byte")} ${cause}.`);
}
