// Follows the requests and responses of a reliable connection (RC or XRC) through their PSNs.
import type { PacketRecord } from "../../../protocol/core/packet-record.ts";
import { RecordFlag } from "../../../protocol/schema/packet-record.ts";
import { NakCode, SyndromeKind } from "../../../protocol/schema/transport.ts";
import { i32, u16, u8 } from "./columns.ts";
import type { FlowTable, Incident } from "./flow-table.ts";
import type { MessageCounter } from "./message-counter.ts";
import { Outstanding } from "./outstanding.ts";
import { psnAdd, psnDistance } from "./psn.ts";
import { findOtherUse, REQUEST_OPCODES } from "./psn-reuse.ts";
import { ReadSpans } from "./read-spans.ts";
import { NOT_FOUND, type RecentPackets } from "./recent-packets.ts";
import { Recovery } from "./recovery.ts";
import { UnfinishedReads } from "./unfinished-reads.ts";
import { Waiting } from "./waiting.ts";

/** IP IDs that are further apart than this say nothing of which packet was sent first. */
const MAX_IP_ID_STEP = 4096;
/** A request from before a capture's first may have been overtaken by it, if it comes this soon. */
const MAX_LATENESS_AT_START_NS = 20e3;

/** The NAK in a response, if it is one. A code that is reserved counts as an error of the responder. */
export function nakOf({ syndrome }: PacketRecord): Incident | undefined {
  const kind = syndrome < 0 ? SyndromeKind.Ack : syndrome >> 5 & 3;
  if (kind === SyndromeKind.NotReady) return "nak_not_ready";
  if (kind !== SyndromeKind.Nak) return undefined;
  const code = syndrome & 31;
  if (code === NakCode.Sequence) return "nak_sequence";
  if (code === NakCode.InvalidRequest || code === NakCode.InvalidRdRequest) return "nak_invalid_request";
  return code === NakCode.RemoteAccess ? "nak_remote_access" : "nak_remote_operation";
}

export class ReliableFlows {
  readonly outstanding: Outstanding;
  readonly reads: ReadSpans;
  readonly recovery: Recovery;
  readonly unfinishedReads: UnfinishedReads;
  readonly waiting: Waiting;
  readonly #flows: FlowTable;
  readonly #recent: RecentPackets;
  readonly #state;

  constructor(flows: FlowTable, recent: RecentPackets, messages: MessageCounter) {
    this.#flows = flows;
    this.#recent = recent;
    this.unfinishedReads = new UnfinishedReads(flows, messages);
    this.outstanding = new Outstanding(flows, messages, this.unfinishedReads);
    this.reads = new ReadSpans(flows, this.outstanding);
    this.recovery = new Recovery(flows, this.outstanding);
    this.waiting = new Waiting(flows);
    this.#state = flows.rows.columns({
      /** The PSN after the latest request. It is behind the flow's next PSN during a retransmission. */
      runEnd: i32(),
      /** The PSN after the highest request that needs a response. */
      solicitedEnd: i32(),
      /** The PSN after the latest read response. */
      responseEnd: i32(),
      /** Of the request with the highest PSN, and whether it was a little above that of the one before. */
      ipId: u16(),
      ipIdRises: u8(),
      /** A NAK has put the QP into its error state, so what follows is only a consequence. */
      hasFailed: u8(),
    });
  }

  begin(flow: number, packet: PacketRecord): void {
    this.#state.runEnd[flow] = this.#state.solicitedEnd[flow] = packet.psn;
  }

  addRequest(flow: number, packet: PacketRecord): void {
    this.reads.learnMtu(flow, packet);
    const { sequence } = this.#flows;
    const { runEnd } = this.#state;
    const wasAtEnd = runEnd[flow] === sequence.next[flow];
    this.reads.learnFromRequest(flow, packet);
    if (wasAtEnd) runEnd[flow] = sequence.next[flow];
    if (psnDistance(packet.psn, runEnd[flow]) > 0) this.recovery.noteSkippedRequest(flow, runEnd[flow]);
    if (psnDistance(packet.psn, sequence.next[flow]) >= 0) this.#addNewRequest(flow, packet);
    else this.#addEarlierRequest(flow, packet);
  }

  addResponse(flow: number, packet: PacketRecord): void {
    const flows = this.#flows;
    const nak = nakOf(packet);
    const hasRequests = flows.counts.packets[flow] > 0;
    if (hasRequests && packet.operation!.verb === "read_response") this.#addReadResponse(flow, packet);
    // A NAK acknowledges all before its PSN.
    if (hasRequests) this.#acknowledge(flow, packet, nak ? packet.psn : psnAdd(packet.psn, 1));
    this.recovery.noteResponse(flow, packet);
    if (!nak) return flows.announce(flow, "response", packet, 1);
    flows.note(flow, nak, packet);
    if (this.#state.hasFailed[flow]) return;
    if (nak === "nak_sequence") this.recovery.noteSequenceNak(flow, packet);
    else if (nak === "nak_not_ready") this.recovery.noteNotReady(flow, packet);
    else this.#fail(flow, packet);
  }

  /** Whether a request that asks for a response has had none. */
  awaitsResponse(flow: number): boolean {
    return psnDistance(this.#state.solicitedEnd[flow], this.#flows.sequence.unacknowledged[flow]) > 0;
  }

  hasRisingIpIds(flow: number): boolean {
    return this.#state.ipIdRises[flow] === 1;
  }

  #addNewRequest(flow: number, packet: PacketRecord): void {
    const flows = this.#flows;
    const state = this.#state;
    const { next, unacknowledged } = flows.sequence;
    const { verb, position } = packet.operation!;
    const skipped = psnDistance(packet.psn, next[flow]);
    if (skipped > 0) flows.note(flow, "gap", packet, skipped);
    const span = this.reads.spanOf(flow, packet);
    if (!this.awaitsResponse(flow) || flows.counts.responses[flow] === 0) this.waiting.restart(flow, packet);
    state.runEnd[flow] = next[flow] = psnAdd(packet.psn, span);
    const needsResponse = packet.has(RecordFlag.AckRequest) ||
      (position === "only" && verb !== "send" && verb !== "write");
    if (needsResponse) state.solicitedEnd[flow] = next[flow];
    const idStep = (packet.ipId - state.ipId[flow]) & 0xffff;
    state.ipIdRises[flow] = Number(packet.ipId >= 0 && idStep > 0 && idStep < MAX_IP_ID_STEP);
    state.ipId[flow] = packet.ipId;
    this.outstanding.append(flow, packet, span);
    if (verb === "read") this.reads.noteRead(flow, packet);
    this.recovery.noteNewRequest(flow);
    flows.announce(flow, "request", packet, span);
    // A capture of several queues can hold a response before its request.
    if (psnDistance(unacknowledged[flow], packet.psn) > 0) this.#deliver(flow, unacknowledged[flow], packet.psn);
  }

  #addEarlierRequest(flow: number, packet: PacketRecord): void {
    const flows = this.#flows;
    const { runEnd, hasFailed } = this.#state;
    const { first, unacknowledged } = flows.sequence;
    const { psn } = packet;
    const span = this.reads.spanOf(flow, packet);
    flows.counts.retransmitted[flow]++;
    if (this.#isReuse(flow, packet)) return void (runEnd[flow] = psnAdd(psn, span));

    const isUnseen = this.outstanding.fill(flow, packet, span);
    // A capture that starts in mid-flow lacks the originals of its first retransmissions.
    const isBeforeCapture = isUnseen && psnDistance(psn, first[flow]) < 0;
    if (isBeforeCapture && unacknowledged[flow] === first[flow]) unacknowledged[flow] = psn;
    const wasMissing = isUnseen && !isBeforeCapture;
    const goesBack = psnDistance(psn, runEnd[flow]) < 0;
    if (isUnseen && goesBack && this.#isLate(flow, packet, wasMissing)) {
      this.recovery.noteLateRequest(flow, packet);
      return flows.announce(flow, "late_request", packet, span);
    }
    if (goesBack && !hasFailed[flow]) {
      this.waiting.measure(flow, packet);
      flows.announce(flow, "rewind", packet, span);
      this.unfinishedReads.noteRewind(flow);
      this.recovery.noteRewind(flow, packet, wasMissing, this.awaitsResponse(flow));
    }
    runEnd[flow] = psnAdd(psn, span);
    this.recovery.noteRetransmission(flow, packet);
    this.unfinishedReads.noteRetransmission(flow, packet, span);
    flows.announce(flow, "retransmission", packet, span);
  }

  /** Whether a request that is seen for the first time was overtaken, and not retransmitted. */
  #isLate(flow: number, packet: PacketRecord, wasMissing: boolean): boolean {
    const { ipId, ipIdRises } = this.#state;
    if (ipIdRises[flow]) return ((ipId[flow] - packet.ipId) & 0xffff) < MAX_IP_ID_STEP;
    const mayBeLate = wasMissing || packet.time - this.#flows.times.first[flow] < MAX_LATENESS_AT_START_NS;
    return mayBeLate && !this.recovery.expectsRewind(flow) && !this.recovery.isRetrying(flow);
  }

  #isReuse(flow: number, packet: PacketRecord): boolean {
    const flows = this.#flows;
    const other = findOtherUse(this.#recent, flow, packet);
    const isInRead = packet.operation!.verb !== "read" && this.outstanding.isWithinRead(flow, packet.psn);
    if (other === NOT_FOUND && !isInRead) return false;
    if (flows.countOf(flow, "psn_reused") === 0) {
      flows.reuse.psn[flow] = packet.psn;
      flows.reuse.earlierFrame[flow] = other === NOT_FOUND ? 0 : this.#recent.frame[other];
    }
    flows.note(flow, "psn_reused", packet);
    return true;
  }

  #addReadResponse(flow: number, packet: PacketRecord): void {
    const { counts, sequence } = this.#flows;
    const { responseEnd, runEnd } = this.#state;
    const { position } = packet.operation!;
    const wasAtEnd = runEnd[flow] === sequence.next[flow];
    this.reads.learnFromResponse(flow, packet);
    if (wasAtEnd) runEnd[flow] = sequence.next[flow];
    const continuesResponse = position === "middle" || position === "last";
    if (continuesResponse && counts.responses[flow] > 1 && psnDistance(packet.psn, responseEnd[flow]) > 0) {
      this.recovery.noteSkippedResponse(flow, packet.psn);
    }
    responseEnd[flow] = psnAdd(packet.psn, 1);
    counts.largestDelivered[flow] = Math.max(counts.largestDelivered[flow], packet.payload);
    const advance = psnDistance(responseEnd[flow], sequence.unacknowledged[flow]);
    if (this.reads.hasCutReads(flow) && advance > 0) {
      counts.bytes[flow] += packet.payload + (continuesResponse ? (advance - 1) * this.#flows.ends.mtu[flow] : 0);
    }
  }

  #deliver(flow: number, end: number, psn: number): void {
    const from = this.#flows.sequence.unacknowledged[flow];
    this.outstanding.acknowledge(flow, from, end, psn, this.reads.isUnsettled(flow));
  }

  #acknowledge(flow: number, packet: PacketRecord, end: number): void {
    const { sequence } = this.#flows;
    const { outstanding, recovery, waiting } = this;
    const { runEnd, solicitedEnd } = this.#state;
    if (psnDistance(end, sequence.unacknowledged[flow]) <= 0) {
      if (end !== packet.psn && packet.operation!.verb === "acknowledge") recovery.noteRepeatedAck(flow, packet);
      return;
    }
    this.#deliver(flow, end, packet.psn);
    sequence.unacknowledged[flow] = end;
    if (psnDistance(end, solicitedEnd[flow]) > 0) solicitedEnd[flow] = end;
    if (outstanding.hasSkippedResponse) recovery.noteSkippedResponse(flow, packet.psn);
    const sent = outstanding.answeredTime;
    if (recovery.isRetrying(flow)) {
      waiting.measure(flow, packet);
    } else if (!Number.isNaN(sent)) {
      // The wait starts no earlier than this request, since the capture may lack the response to those before it.
      waiting.measure(flow, packet, sent);
      if (end !== packet.psn && !recovery.isAmbiguous(flow, packet.psn)) waiting.addLatency(flow, packet.time - sent);
    }
    waiting.restart(flow, packet);
    recovery.noteProgress(flow, psnDistance(end, runEnd[flow]) > 0 && psnDistance(end, sequence.next[flow]) <= 0);
  }

  #fail(flow: number, packet: PacketRecord): void {
    const { faults } = this.#flows;
    const recent = this.#recent;
    this.#state.hasFailed[flow] = 1;
    this.recovery.confirmLosses(flow);
    const refused = recent.find(flow, packet.psn, REQUEST_OPCODES);
    faults.psn[flow] = packet.psn;
    faults.earlierFrame[flow] = refused === NOT_FOUND ? 0 : recent.frame[refused];
    if (refused === NOT_FOUND) return;
    faults.payload[flow] = recent.payload[refused];
    faults.opcode[flow] = recent.opcode[refused];
  }
}
