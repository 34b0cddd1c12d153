import type { NldevAttributes } from "../../../protocol/generated/nldev.ts";
import type { NetlinkMessage, NldevMessage } from "../../../protocol/messages.ts";
import { Pairing } from "../../../sources/replay/pairing.ts";
import { directionOf } from "./labels.ts";

/** Finds the request that each netlink reply answers. */
export class Exchanges {
  readonly #pairing = new Pairing(() => {});
  readonly #nldevRequests = new WeakMap<NldevAttributes, number>();
  /** In the other families a reply goes to the family's latest request or to none. */
  readonly #otherRequests = new Map<number, { seq: number; index: number }>();

  /** The index of the request, or undefined if this is no reply or its request was not captured. */
  add(message: NldevMessage | NetlinkMessage, index: number): number | undefined {
    const direction = directionOf(message);
    if (message.protocol === "netlink") {
      if (direction === "request") return void this.#otherRequests.set(message.family, { seq: message.seq, index });
      const request = this.#otherRequests.get(message.family);
      return request?.seq === message.seq ? request.index : undefined;
    }
    if (direction === "request") this.#nldevRequests.set(message.attributes, index);
    const request = direction === "event" ? undefined : this.#pairing.add(message);
    return request && this.#nldevRequests.get(request.attributes);
  }
}
