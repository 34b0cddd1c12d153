// Route netlink, generic netlink and ethtool's ioctl, on sockets that one question at a time uses.
import { RdmamonError } from "../../../base/errors.ts";
import { decodeGenericNetlink, decodeNetlink } from "../../../protocol/core/netlink.ts";
import { encodeNetworkMessage, type NetworkRequest } from "../../../protocol/netlink/encode-network.ts";
import type { NetworkMessage } from "../../../protocol/network-message.ts";
import {
  ERRNO,
  NETLINK_GENERIC,
  NETLINK_ROUTE,
  NLM_F_ACK,
  NLM_F_DUMP,
  NLM_F_REQUEST,
} from "../../../protocol/schema/netlink.ts";
import { errnoName } from "../../failures.ts";
import { IS_BIG_ENDIAN, NetlinkSocket } from "../socket.ts";

export type ChannelSocket = Pick<
  NetlinkSocket,
  "send" | "receive" | "receiveNow" | "ethtool" | "close" | "wasTruncated"
>;

export interface Reply<Header, Attributes> {
  header: Header;
  attributes: Attributes;
}

function refusal(errno: number): RdmamonError {
  return new RdmamonError(errno === ERRNO.ENODEV ? "not_found" : "kernel", errnoName(errno), { errno });
}

/** Its errors are for `LiveNetwork`, which keeps only their `code` and `errno`. */
export class Channel {
  readonly #open: (family: number) => ChannelSocket;
  readonly #sockets = new Map<number, ChannelSocket>();
  #ethtoolId: number | undefined;
  #seq = 0;

  constructor(open: (family: number) => ChannelSocket = (family) => new NetlinkSocket(family)) {
    this.#open = open;
  }

  #socket(family: number): ChannelSocket {
    if (!this.#sockets.has(family)) this.#sockets.set(family, this.#open(family));
    return this.#sockets.get(family)!;
  }

  async get<Header, Attributes>(request: NetworkRequest): Promise<Reply<Header, Attributes>> {
    let reply: NetworkMessage | undefined;
    await this.#exchange(request, NLM_F_ACK, (message) => reply = message);
    if (!reply) throw new RdmamonError("io", "The kernel sent no reply.");
    return reply as unknown as Reply<Header, Attributes>;
  }

  /** Keeps only what `pick` returns for each reply, since a table can be large. */
  async dump<Header, Attributes, Row>(
    request: NetworkRequest,
    pick: (reply: Reply<Header, Attributes>) => Row[],
    maxRows: number = Infinity,
  ): Promise<Row[]> {
    const rows: Row[] = [];
    await this.#exchange(request, NLM_F_DUMP, (message) => {
      if (rows.push(...pick(message as unknown as Reply<Header, Attributes>)) > maxRows) {
        throw new RdmamonError("too_large", "The dump has too many rows.");
      }
    });
    return rows;
  }

  /** One of ethtool's requests about a netdev. */
  async askEthtool<Attributes>(command: string, netdev: string, withStatistics: boolean = false): Promise<Attributes> {
    this.#ethtoolId ??= (await this.get<unknown, { family_id?: number }>(
      { generic_family: "nlctrl", command: "GETFAMILY", attributes: { family_name: "ethtool" } },
    )).attributes.family_id;
    const attributes = { header: { dev_name: netdev, ...withStatistics && { flags: ["STATS"] } } };
    const request = { generic_family: "ethtool", type: this.#ethtoolId, command, attributes };
    return (await this.get<unknown, Attributes>(request)).attributes;
  }

  /** Returns whether the driver took the command. */
  ethtoolIoctl(netdev: string, command: Uint8Array<ArrayBuffer>): Promise<boolean> {
    return this.#socket(NETLINK_ROUTE).ethtool(netdev, command);
  }

  async #exchange(request: NetworkRequest, flags: number, take: (reply: NetworkMessage) => void): Promise<void> {
    const family = request.generic_family ? NETLINK_GENERIC : NETLINK_ROUTE;
    const socket = this.#socket(family), seq = this.#seq = this.#seq % 0xffff_ffff + 1;
    const bytes = encodeNetworkMessage({ ...request, flags: NLM_F_REQUEST | flags, seq, big_endian: IS_BIG_ENDIAN });
    let errno: number | undefined;
    try {
      await socket.send(bytes as Uint8Array<ArrayBuffer>);
      while (errno === undefined) {
        // All of a single answer is there when `send` returns.
        const waiting = flags === NLM_F_DUMP ? undefined : socket.receiveNow();
        const datagram = waiting instanceof Uint8Array ? waiting : await socket.receive();
        if (socket.wasTruncated) throw new RdmamonError("io", "A reply was too large.", { errno: ERRNO.EMSGSIZE });
        for (const message of this.#decode(family, datagram)) {
          if (message.seq !== seq) continue;
          if (message.command === "DONE" || message.command === "ERROR") errno = message.errno ?? 0;
          else if (message.header && message.attributes) take(message);
        }
      }
    } catch (error) {
      // The rest of the answer may still come, and the kernel allows one dump at a time.
      this.#sockets.delete(family);
      socket.close();
      throw error;
    }
    if (errno !== 0) throw refusal(errno);
  }

  #decode(family: number, datagram: Uint8Array): NetworkMessage[] {
    if (family === NETLINK_ROUTE) return decodeNetlink(datagram, family) as NetworkMessage[];
    return decodeGenericNetlink(datagram, this.#ethtoolId === undefined ? {} : { ethtool: this.#ethtoolId });
  }

  close(): void {
    for (const socket of this.#sockets.values()) socket.close();
    this.#sockets.clear();
  }
}
