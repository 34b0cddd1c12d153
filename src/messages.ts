import type { NldevAttributes, NldevCommand } from "./generated/nldev.ts";
import type { RawAttribute } from "./nldev/values.ts";

/** Why a message is malformed. What could be read of it is still there. */
export interface MessageFault {
  code: "bad_length" | "bad_size" | "bad_driver_table" | "stray_bytes" | "cut_short" | "too_deep";
  what: string;
  /** Bytes from the start of the message. */
  offset: number;
  /** The attribute at fault, such as `res_qp[3].res_lqpn`; empty at the top level. */
  path: string;
}

export interface MessageBase {
  /** The packet, counted from 1. */
  frame: number;
  /** ISO 8601 with 6 or 9 decimals, or null where the packet has no time. */
  time: string | null;
  error?: MessageFault;
  /** The message as it was on the wire, with the `bytes` option. */
  bytes?: Uint8Array;
}

export interface NetlinkHeader {
  seq: number;
  flags: number;
  port_id: number;
  /** The message comes from a big-endian host. */
  big_endian?: true;
}

export interface ExtendedAck {
  message?: string;
  /** Where in the request the kernel found the fault. */
  offset?: number;
  missing_type?: number;
  missing_nest?: number;
  unknown?: RawAttribute[];
}

/** The request that an `ERROR` answers. It has `command` if it was for nldev, else `type`. */
export interface AnsweredRequest extends NetlinkHeader {
  command?: NldevCommand | number;
  type?: number;
  attributes?: NldevAttributes;
  payload?: Uint8Array;
}

export interface NldevMessage extends MessageBase, NetlinkHeader {
  protocol: "nldev";
  /** A number where this release has no name for it. */
  command: NldevCommand | "NOOP" | "ERROR" | "DONE" | "OVERRUN" | number;
  direction: "request" | "reply" | "event";
  attributes: NldevAttributes;
  /** The bytes after the header of an unknown command. */
  payload?: Uint8Array;
  /** In `ERROR` and `DONE`: positive, or 0 for success. An `ERROR` with 0 is an acknowledgement. */
  errno?: number;
  errno_name?: string;
  request?: AnsweredRequest;
  extended_ack?: ExtendedAck;
}

/** Any other netlink message. NETLINK_RDMA's other clients (family 20) have more than the header. */
export interface NetlinkMessage extends MessageBase, NetlinkHeader {
  protocol: "netlink";
  family: number;
  type: number;
  client?: "IWCM" | "LS" | number;
  operation?: string | number;
  /** The fixed part before the attributes of a local service request. */
  header?: Uint8Array;
  raw_attributes?: RawAttribute[];
  payload?: Uint8Array;
}

export type Message = NldevMessage | NetlinkMessage;
