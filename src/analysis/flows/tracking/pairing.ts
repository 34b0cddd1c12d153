// Finds the flow that a response belongs to. A request names only the responder's QP, and a response the requester's.
import type { PacketRecord } from "../../../protocol/core/packet-record.ts";
import { hashOf, NONE, RowIndex, u8 } from "./columns.ts";
import { type FlowTable, NO_QP, Pairing } from "./flow-table.ts";
import { psnAdd, psnDistance } from "./psn.ts";
import { nakOf, type ReliableFlows } from "./reliable.ts";

/** A pairing by PSN that no other flow rivalled is final after this many responses. */
const RESPONSES_TO_SETTLE = 16;
/** A NAK can ask for a PSN this far outside those that the capture shows. */
const NAK_REACH = 4096;
/** Mirror ports queue apart, so a response can come this many packets before its request. */
const EARLY_REACH = 8;
/** A response this far from a flow's PSNs belongs to another connection, which has the same QP number. */
const OTHER_CONNECTION = 1 << 18;

/** Up to this many flows between two hosts are all compared. Of more, first those that began near the PSN are. */
const FEW_FLOWS = 64;
const PSN_BUCKET = 16;
/** Comparisons that a search of all flows may use: so many at first, and some more for each response. */
const INITIAL_BUDGET = 20e6;
const BUDGET_A_RESPONSE = 8;

/** How well a flow fits a response is a sum of these. */
const Fit = { Near: 1, Unpaired: 2, Awaited: 4, SamePort: 8 } as const;

export class ResponsePairing {
  readonly #flows: FlowTable;
  readonly #reliable: ReliableFlows;
  readonly #bySourceQp: RowIndex;
  /** The flows whose pairing is not final, by their hosts, and by their hosts and first PSN. */
  readonly #byHosts: RowIndex;
  readonly #byFirstPsn: RowIndex;
  readonly #flowsByHosts = new Map<number, number>();
  readonly #state;
  #budget = INITIAL_BUDGET;
  /** The result of a search. */
  #best = NONE;
  #bestFit = 0;
  #isTied = false;

  constructor(flows: FlowTable, reliable: ReliableFlows) {
    this.#flows = flows;
    this.#reliable = reliable;
    this.#bySourceQp = new RowIndex(flows.rows);
    this.#byHosts = new RowIndex(flows.rows);
    this.#byFirstPsn = new RowIndex(flows.rows);
    this.#state = flows.rows.columns({ hasSamePort: u8() });
  }

  /** Makes a reliable flow a candidate for responses. Call it at its first request. */
  offer(flow: number): void {
    const { ends, sequence } = this.#flows;
    if (ends.pairing[flow] === Pairing.Connect) return;
    const hosts = hashOf(ends.source[flow], ends.destination[flow], 0);
    if (this.#byHosts.first(hosts) !== NONE) this.#flowsByHosts.set(hosts, (this.#flowsByHosts.get(hosts) ?? 1) + 1);
    this.#byHosts.add(hosts, flow);
    this.#byFirstPsn.add(psnHash(ends.source[flow], ends.destination[flow], sequence.first[flow]), flow);
  }

  /** Gives the flow the responses that go to `sourceQp`. */
  pair(flow: number, sourceQp: number, pairing: number): void {
    const { ends } = this.#flows;
    const earlier = this.known(ends.source[flow], ends.destination[flow], sourceQp);
    if (earlier !== NONE) this.#unroute(earlier);
    ends.sourceQp[flow] = sourceQp;
    ends.pairing[flow] = pairing;
    this.#bySourceQp.add(hashOf(ends.source[flow], ends.destination[flow], sourceQp), flow);
  }

  /** Its connection has ended, so later responses to its QP's number belong to another flow. */
  retire(flow: number): void {
    this.#unroute(flow);
  }

  /** The flow that has been paired with this QP of the requester. */
  known(requester: number, responder: number, qp: number): number {
    const { source, destination, sourceQp } = this.#flows.ends;
    const index = this.#bySourceQp;
    for (let flow = index.first(hashOf(requester, responder, qp)); flow !== NONE; flow = index.next(flow)) {
      if (sourceQp[flow] === qp && source[flow] === requester && destination[flow] === responder) return flow;
    }
    return NONE;
  }

  /** The flow of a response, or `NONE`. A response that does not fit its flow can correct an earlier guess. */
  flowOf(requester: number, responder: number, packet: PacketRecord): number {
    this.#budget += BUDGET_A_RESPONSE;
    const { ends, counts } = this.#flows;
    const current = this.known(requester, responder, packet.destinationQp);
    const hasRequests = current !== NONE && counts.packets[current] > 0;
    if (current !== NONE && !hasRequests && ends.destinationQp[current] !== NO_QP) return current;
    const misfit = hasRequests ? this.#misfit(current, packet) : Infinity;
    const isOtherConnection = misfit > OTHER_CONNECTION;
    if (misfit === 0 || (!isOtherConnection && this.#isFinal(current))) return current;

    this.#search(requester, responder, packet, isOtherConnection);
    const best = this.#best;
    const hasSamePort = this.#bestFit >= Fit.SamePort;
    const isWorse = !isOtherConnection &&
      ((this.#bestFit & Fit.Awaited) === 0 || (this.#state.hasSamePort[current] && !hasSamePort));
    if (best === NONE || best === current || isWorse) return current;
    const freedQp = ends.sourceQp[best];
    if (freedQp !== NO_QP) this.#unroute(best);
    this.pair(best, packet.destinationQp, this.#isTied ? Pairing.Guess : Pairing.Psn);
    this.#state.hasSamePort[best] = Number(hasSamePort);
    if (current !== NONE) this.#release(current, best, isOtherConnection, freedQp);
    return best;
  }

  /** Deals with the flow that has lost its responses to `heir`. */
  #release(flow: number, heir: number, isOtherConnection: boolean, freedQp: number): void {
    const { ends } = this.#flows;
    if (ends.destinationQp[flow] === NO_QP) {
      this.#flows.merge(flow, heir);
      this.#reliable.recovery.adopt(flow, heir);
    } else if (isOtherConnection) {
      // It keeps the number, which was its own until the QP was made anew.
      return;
    } else if (freedQp !== NO_QP) {
      this.pair(flow, freedQp, Pairing.Guess);
    } else {
      ends.sourceQp[flow] = NO_QP;
      ends.pairing[flow] = Pairing.None;
    }
  }

  #unroute(flow: number): void {
    const { source, destination, sourceQp } = this.#flows.ends;
    this.#bySourceQp.remove(hashOf(source[flow], destination[flow], sourceQp[flow]), flow);
  }

  #isFinal(flow: number): boolean {
    const pairing = this.#flows.ends.pairing[flow];
    return pairing === Pairing.Connect ||
      (pairing === Pairing.Psn && this.#flows.counts.responses[flow] >= RESPONSES_TO_SETTLE);
  }

  /** How far a response lies outside what the flow has sent, or 0. An old one fits, since it may be a repeat. */
  #misfit(flow: number, packet: PacketRecord): number {
    const behind = psnDistance(this.#flows.sequence.unacknowledged[flow], packet.psn);
    if (behind > OTHER_CONNECTION) return behind;
    const beyond = psnDistance(packet.psn, this.#reliable.reads.furthestNext(flow)) + (nakOf(packet) ? 0 : 1);
    return Math.max(0, beyond);
  }

  #search(requester: number, responder: number, packet: PacketRecord, needsUnpaired: boolean): void {
    const hosts = hashOf(requester, responder, 0);
    this.#best = NONE;
    this.#bestFit = 0;
    this.#isTied = false;
    const walk = (index: RowIndex, hash: number, limit: number): number => {
      let steps = 0;
      for (let flow = index.first(hash), previous = NONE; flow !== NONE && steps < limit; flow = index.next(flow)) {
        steps++;
        if (this.#isFinal(flow)) {
          index.unlink(hash, flow, previous);
          continue;
        }
        this.#compare(flow, requester, responder, packet, needsUnpaired);
        previous = flow;
      }
      return steps;
    };
    if ((this.#flowsByHosts.get(hosts) ?? 1) <= FEW_FLOWS) return void walk(this.#byHosts, hosts, FEW_FLOWS);
    for (const psn of [packet.psn, psnAdd(packet.psn, -PSN_BUCKET)]) {
      if (this.#best === NONE) walk(this.#byFirstPsn, psnHash(requester, responder, psn), FEW_FLOWS / 2);
    }
    const isSure = this.#bestFit >= Fit.SamePort + Fit.Awaited && !this.#isTied;
    if (!isSure && this.#budget >= this.#flowsByHosts.get(hosts)!) this.#budget -= walk(this.#byHosts, hosts, Infinity);
  }

  #compare(flow: number, requester: number, responder: number, packet: PacketRecord, needsUnpaired: boolean): void {
    const { ends, sequence } = this.#flows;
    if (flow === this.#best || ends.source[flow] !== requester || ends.destination[flow] !== responder) return;
    // Linux derives the UDP source port from both QP numbers, so on most adapters it is the same both ways.
    const hasSamePort = packet.udpPort >= 0 && ends.udpPort[flow] === packet.udpPort + 1;
    const isUnpaired = ends.sourceQp[flow] === NO_QP;
    const displaces = hasSamePort && !this.#state.hasSamePort[flow];
    if (needsUnpaired && !isUnpaired && !displaces) return;
    const ahead = psnDistance(packet.psn, displaces ? sequence.first[flow] : sequence.unacknowledged[flow]);
    const misfit = this.#misfit(flow, packet);
    const isAwaited = ahead >= 0 && misfit === 0;
    const isNakNearby = isUnpaired && ahead > -NAK_REACH && misfit < NAK_REACH && nakOf(packet) !== undefined;
    const isEarly = isUnpaired && hasSamePort && ahead >= 0 && misfit <= EARLY_REACH;
    if (!isAwaited && !isNakNearby && !isEarly) return;
    // A response that seems early must lose to any flow that awaits it, whatever the ports.
    const fit = (isAwaited ? Fit.Awaited : Fit.Near) + (isUnpaired ? Fit.Unpaired : 0) +
      (hasSamePort && (isAwaited || isNakNearby) ? Fit.SamePort : 0);
    if (fit < this.#bestFit) return;
    this.#isTied = fit === this.#bestFit;
    // Of equals, the flow that has waited longest is answered first.
    if (this.#isTied && this.#waitsSince(flow) > this.#waitsSince(this.#best)) return;
    this.#best = flow;
    this.#bestFit = fit;
  }

  #waitsSince(flow: number): number {
    return this.#reliable.waiting.startOf(flow).frame;
  }
}

function psnHash(requester: number, responder: number, psn: number): number {
  return hashOf(requester, responder, Math.floor(psn / PSN_BUCKET) + 1);
}
