import { asBytes } from "../../base/bytes.ts";
import { RdmamonError } from "../../base/errors.ts";
import type { NetlinkMessage, NldevMessage } from "../messages.ts";
import type { NetworkMessage } from "../network-message.ts";
import { Format, Limit } from "../schema/abi.ts";
import { NETLINK_GENERIC, NETLINK_RDMA } from "../schema/netlink.ts";
import { readRecords } from "./index-reader.ts";
import { type Core, sharedCore } from "./instance.ts";

/** The numbers of generic netlink's families by name, such as `{ ethtool: 23 }`. */
export type GenericFamilies = Readonly<Record<string, number>>;

interface GenericExports {
  name_generic_family(id: number, size: number): void;
}

/** The kernel's limit, with its NUL. */
const GENERIC_NAME_SIZE = 16;

function decodeDatagram(datagram: Uint8Array, format: number, family: number, names?: GenericFamilies): Core {
  if (datagram.length > Limit.Record) {
    throw new RdmamonError("too_large", "The datagram is larger than 16 MiB.", { offset: 0 });
  }
  const core = sharedCore<GenericExports>();
  core.exports.reset(format, 0);
  for (const [name, id] of names ? Object.entries(names) : []) {
    core.exports.name_generic_family(id, core.setInput(new TextEncoder().encode(name).subarray(0, GENERIC_NAME_SIZE)));
  }
  core.exports.decode_netlink(family, core.setInput(datagram));
  return core;
}

/**
 * Decodes the messages in one datagram from a netlink socket, in either byte order. Their `frame` is 1 and their
 * `time` null. A malformed message has `error`; nothing is thrown for it.
 */
export function decodeNetlink(
  datagram: Uint8Array | ArrayBuffer,
  family: number = NETLINK_RDMA,
): (NldevMessage | NetlinkMessage)[] {
  if (!Number.isInteger(family) || family < 0 || family > 0xffff) {
    throw new RdmamonError("invalid", `A netlink family is a number, such as ${NETLINK_RDMA} for NETLINK_RDMA.`);
  }
  return readRecords(decodeDatagram(asBytes(datagram, "A datagram"), Format.Index, family));
}

/**
 * Decodes one datagram of generic netlink. Only nlctrl has a fixed number: to decode ethtool's messages, pass the
 * `family_id` from nlctrl's reply, as in `{ ethtool: 23 }`. `decodeCapture` learns it by itself.
 */
export function decodeGenericNetlink(
  datagram: Uint8Array | ArrayBuffer,
  families: Readonly<Record<string, number>> = {},
): NetworkMessage[] {
  if (typeof families !== "object" || families === null || !Object.values(families).every(Number.isInteger)) {
    throw new RdmamonError("invalid", "The families must be numbers by name, such as { ethtool: 23 }.");
  }
  return readRecords(decodeDatagram(asBytes(datagram, "A datagram"), Format.Index, NETLINK_GENERIC, families));
}

/** Renders one datagram in a text `Format`, as `decode` would. */
export function renderNetlink(
  datagram: Uint8Array,
  format: number,
  family: number = NETLINK_RDMA,
  names?: GenericFamilies,
): string {
  return new TextDecoder().decode(decodeDatagram(datagram, format, family, names).output());
}

export interface EncodedHeader {
  type: number;
  flags: number;
  seq: number;
  portId: number;
  bigEndian: boolean;
}

/** Runs the encoder's steps. Returns the message, or the `EncodeFault` and the step that caused it. */
export function runEncoder(steps: Uint8Array, header: EncodedHeader): Uint8Array | { fault: number; step: number } {
  const core = sharedCore();
  core.exports.reset(Format.Index, 0);
  const { type, flags, seq, portId, bigEndian } = header;
  const result = core.exports.encode_netlink(core.setInput(steps), type, flags, seq, portId, bigEndian);
  return result < 0 ? { fault: result, step: core.exports.encode_failed_step() } : core.output().slice();
}
