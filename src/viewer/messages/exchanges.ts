import type { NetlinkMessage, NldevMessage } from "../../messages.ts";
import { CONTROL_MESSAGES, NETLINK_RDMA, NLM_F_ACK, NLM_F_MULTI } from "../../schema/netlink.ts";
import { directionOf } from "./labels.ts";

/** Requests that are never answered must not pile up. */
const MOST_OPEN = 64;
const { ERROR, DONE } = CONTROL_MESSAGES;

interface OpenRequest {
  index: number;
  family: number;
  seq: number;
  wantsAck: boolean;
  deviceIndex?: number;
  /** The socket, known from the first reply. */
  portId?: number;
}

/**
 * Finds the request that each netlink reply answers, of any family and as soon as the reply comes. `rdma` takes its
 * sequence numbers from the clock, so sockets share them: a socket's first reply answers the oldest request left.
 */
export class Exchanges {
  readonly #open: OpenRequest[] = [];

  /** The index of the request, or undefined if this is no reply or its request was not captured. */
  add(message: NldevMessage | NetlinkMessage, index: number): number | undefined {
    const { seq, flags, port_id } = message, direction = directionOf(message), isNldev = message.protocol === "nldev";
    const family = isNldev ? NETLINK_RDMA : message.family,
      deviceIndex = isNldev ? message.attributes.dev_index : undefined;
    if (direction === "request") {
      if (this.#open.push({ index, family, seq, deviceIndex, wantsAck: (flags & NLM_F_ACK) !== 0 }) > MOST_OPEN) {
        this.#open.shift();
      }
    }
    if (direction !== "reply") return undefined;
    const candidates = this.#open.filter((open) =>
      open.seq === seq && open.family === family &&
      (open.deviceIndex ?? deviceIndex) === (deviceIndex ?? open.deviceIndex)
    );
    const request = candidates.find(({ portId }) => portId === port_id) ??
      candidates.find(({ portId }) => portId === undefined);
    if (!request) return undefined;
    request.portId = port_id;
    const isEnd = isNldev
      ? message.command === "ERROR" || message.command === "DONE"
      : [ERROR, DONE].includes(message.type);
    if (isEnd || !(flags & NLM_F_MULTI || request.wantsAck)) this.#open.splice(this.#open.indexOf(request), 1);
    return request.index;
  }
}
