import type { ExtendedAck, Message, MessageBase, NetlinkHeader } from "./messages.ts";
import { NETLINK_RDMA } from "./schema/netlink.ts";

/** A value in a header or an attribute. An enum is its name, and flags are a list of names. */
export type NetlinkValue = number | bigint | string | boolean | Uint8Array | NetlinkValue[] | NetlinkFields;

/** The members of a struct or the attributes of a nest, under the names in the kernel's YNL specifications. */
export interface NetlinkFields {
  [name: string]: NetlinkValue | undefined;
}

/** What follows netlink's header. A message that this release does not know has only `payload`. */
export interface NetworkContents {
  /** Such as `NEWLINK`, `GETFAMILY`, `PAUSE_GET`, `ERROR` or `DONE`. */
  command?: string;
  /** The fixed struct before the attributes. */
  header?: NetlinkFields;
  attributes?: NetlinkFields;
  payload?: Uint8Array;
}

/** A message of any netlink family but RDMA. Those of route (0) and generic (16) netlink are decoded. */
export interface NetworkMessage extends MessageBase, NetlinkHeader, NetworkContents {
  protocol: "netlink";
  family: number;
  type: number;
  /** In generic netlink: the name of the family whose number is `type`, where it is known. */
  generic_family?: string;
  /** In `ERROR` and `DONE`: positive, or 0 for success. */
  errno?: number;
  errno_name?: string;
  request?: NetlinkHeader & NetworkContents & { type: number };
  extended_ack?: ExtendedAck;
}

/**
 * The same object with the type that shows its contents, or undefined if it is a MAD or belongs to NETLINK_RDMA.
 *
 * @example
 * ```ts
 * for await (const message of decodeCapture(bytes)) {
 *   const link = asNetworkMessage(message);
 *   if (link?.command === "NEWLINK") console.log(link.attributes?.ifname, link.attributes?.mtu);
 * }
 * ```
 */
export function asNetworkMessage(message: Message): NetworkMessage | undefined {
  return message.protocol === "netlink" && message.family !== NETLINK_RDMA ? message as NetworkMessage : undefined;
}
