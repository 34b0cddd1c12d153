import type { MadFields } from "./generated/mad.ts";
import type { NldevAttributes, NldevCommand } from "./generated/nldev.ts";
import type { RawAttribute } from "./schema/values.ts";

/** Why a message is malformed. What could be read of it is still there. */
export interface MessageFault {
  code: "bad_length" | "bad_size" | "bad_header" | "bad_driver_table" | "stray_bytes" | "cut_short" | "too_deep";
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

/** A management datagram. Where it ends within its header, `error` says so and the missing numbers are 0. */
export interface MadMessage extends MessageBase {
  protocol: "mad";
  /** An IP address, a GID, or such as `lid:3`. A MAD that was decoded without its packet has no addresses. */
  source?: string;
  destination?: string;
  /** The innermost tag. */
  vlan?: number;
  carrier?: "roce_v2" | "roce_v1" | "infiniband";
  source_lid?: number;
  destination_lid?: number;
  /** Absent where it is neither, as in a `Send` outside connection management. */
  direction?: "request" | "reply";
  base_version: number;
  class: number;
  class_version: number;
  method: number;
  status: number;
  class_specific: number;
  /** `0x` and 16 hexadecimal digits. */
  tid: string;
  attribute: number;
  modifier: number;
  /** Each name is absent where this release has none for the number. */
  class_name?: string;
  method_name?: string;
  attribute_name?: string;
  status_name?: string;
  /** How many times this request was sent before. */
  retry?: number;
  /** The same packet as an earlier request, seen on another interface. */
  copy?: true;
  /** In a reply or a retry: where the request was first sent. */
  request_frame?: number;
  /** In a reply: the time since the request was last sent. */
  latency_ns?: number;
  /** In a PerfMgt request or refusal, only those that are not zero. */
  fields: MadFields;
  /** The bytes after the header, for an attribute whose fields are not decoded. */
  payload?: Uint8Array;
  /** For counter attributes: the fields that have stopped at all ones. */
  saturated?: (keyof MadFields)[];
  /** In a `Set` of counters: those that its masks select. */
  resets?: (keyof MadFields)[];
  /** No ClassPortInfo said whether this agent has PortCountersExtended's 14 error counters, so they may be junk. */
  unconfirmed_error_counters?: true;
}

export type Message = NldevMessage | NetlinkMessage | MadMessage;
