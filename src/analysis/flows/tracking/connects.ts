// Takes each connection's two QPs and its MTU from connection management's REQ and REP.
import type { MadMessage } from "../../../protocol/messages.ts";
import { MTUS } from "../../../protocol/schema/mtu.ts";
import { NONE } from "./columns.ts";
import { type FlowTable, Pairing } from "./flow-table.ts";
import type { ResponsePairing } from "./pairing.ts";

/** Beyond this many unanswered requests, the oldest is forgotten. */
const MAX_OPEN_CONNECTS = 20_000;

export class ConnectPairing {
  readonly #flows: FlowTable;
  readonly #pairing: ResponsePairing;
  /** By the client's host and communication ID. */
  readonly #requests = new Map<string, { qp: number; mtu: number }>();

  constructor(flows: FlowTable, pairing: ResponsePairing) {
    this.#flows = flows;
    this.#pairing = pairing;
  }

  /** `source` and `destination` are the hosts of the MAD's packet. */
  add({ attribute_name, fields, retry, copy }: MadMessage, source: number, destination: number): void {
    if (copy || fields.LocalQPN === undefined) return;
    if (attribute_name === "REQ" && !retry) {
      if (this.#requests.size === MAX_OPEN_CONNECTS) this.#requests.delete(this.#requests.keys().next().value!);
      this.#requests.set(`${source} ${fields.LocalCommID}`, { qp: fields.LocalQPN, mtu: fields.PathMTU ?? 0 });
    } else if (attribute_name === "REP") {
      const key = `${destination} ${fields.RemoteCommID}`;
      const request = this.#requests.get(key);
      if (!request) return;
      this.#requests.delete(key);
      this.#open(destination, request.qp, source, fields.LocalQPN, request.mtu);
      this.#open(source, fields.LocalQPN, destination, request.qp, request.mtu);
    }
  }

  #open(source: number, sourceQp: number, destination: number, destinationQp: number, mtu: number): void {
    const flow = this.#flows.add(source, destination, destinationQp);
    if (flow === NONE) return;
    if (MTUS.includes(mtu)) this.#flows.ends.mtu[flow] = mtu;
    this.#pairing.pair(flow, sourceQp, Pairing.Connect);
  }
}
