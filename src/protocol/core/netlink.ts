import { asBytes } from "../../base/bytes.ts";
import { RdmamonError } from "../../base/errors.ts";
import type { NetlinkMessage, NldevMessage } from "../messages.ts";
import { Format, Limit } from "../schema/abi.ts";
import { NETLINK_RDMA } from "../schema/netlink.ts";
import { readRecords } from "./index-reader.ts";
import { type Core, sharedCore } from "./instance.ts";

function decodeDatagram(datagram: Uint8Array, format: number, family: number): Core {
  if (datagram.length > Limit.Record) {
    throw new RdmamonError("too_large", "The datagram is larger than 16 MiB.", { offset: 0 });
  }
  const core = sharedCore();
  core.exports.reset(format, 0);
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

/** Renders one datagram in a text `Format`, as `decode` would. */
export function renderNetlink(datagram: Uint8Array, format: number, family: number = NETLINK_RDMA): string {
  return new TextDecoder().decode(decodeDatagram(datagram, format, family).output());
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
