// Finds why a sender went back and retransmitted, so that each loss is counted once and no consequence as a cause.
import type { PacketRecord } from "../../../protocol/core/packet-record.ts";
import { MAX_MTU } from "../../../protocol/schema/mtu.ts";
import { f64, i32, u16, u32, u8 } from "./columns.ts";
import { type FlowTable, type Incident, INCIDENTS } from "./flow-table.ts";
import type { Outstanding } from "./outstanding.ts";
import { psnAdd, psnDistance } from "./psn.ts";

/** An RNR NAK and the sequence NAK after it can each make the sender go back. */
const MAX_EXPECTED_REWINDS = 2;
/** A capture that ends after fewer may only have cut a recovery short. */
const MIN_TRIES_WHEN_STUCK = 3;

/** A flow's retries that no response has followed. */
export interface Retries {
  /** The times that the sender went back to one PSN without progress, and those of them since the last response. */
  count: number;
  unanswered: number;
  psn: number;
  frame: number;
  /** The largest packet that they carried or asked for. */
  payload: number;
  /** The smallest such packet. */
  smallestPayload: number;
  /** Whether the sender has since sent something new. */
  hasMovedOn: boolean;
  /** Whether a sequence NAK asked for the first unacknowledged PSN, which shows that later packets arrived. */
  wasNaked: boolean;
}

export class Recovery {
  readonly #flows: FlowTable;
  readonly #outstanding: Outstanding;
  readonly #naks;
  readonly #retries;
  readonly #skips;

  constructor(flows: FlowTable, outstanding: Outstanding) {
    this.#flows = flows;
    this.#outstanding = outstanding;
    // A PSN is stored plus 1 where 0 has to mean none.
    this.#naks = flows.rows.columns({
      sequencePsn: i32(),
      notReadyPsn: i32(),
      /** The index in `INCIDENTS` of the loss that was counted for the latest sequence NAK, or 0. */
      countedAs: u8(),
      expectedRewinds: u8(),
      /** The RNR NAKs since the flow last made progress. */
      notReadyRun: u16(),
      /** The flow's next PSN at the latest NAK or rewind. Once that is acknowledged, the recovery is over. */
      recoveryEnd: i32(),
    });
    this.#retries = flows.rows.columns({
      count: u16(),
      unanswered: u16(),
      psn: i32(),
      frame: u32(),
      time: f64(),
      payload: u16(),
      smallestPayload: u16(),
      hasMovedOn: u8(),
      /** The PSN of the latest retry, how many in a row had it, and whether a response has had it since. */
      latestPsn: i32(),
      repeats: u16(),
      isLatestAnswered: u8(),
      /** Rewinds that count as loss only if the peer turns out to be alive, and the index of that loss. */
      unconfirmed: u16(),
      unconfirmedAs: u8(),
      /** The PSN after the response that ended the latest timeout, plus 1. */
      timeoutEnd: i32(),
    });
    this.#skips = flows.rows.columns({
      /** The first PSN that the sender's latest run of requests lacks. */
      request: i32(),
      /** The PSN of the response before which some are missing. */
      responseEnd: i32(),
      /** The PSN after the latest request that came late, and how many came late in a row. */
      lateEnd: i32(),
      lateRun: u16(),
    });
  }

  /** Whether the PSN may have been sent twice, so that the time to its response is no measure of latency. */
  isAmbiguous(flow: number, psn: number): boolean {
    const end = this.#naks.recoveryEnd[flow];
    return end !== 0 && psnDistance(psn, end - 1) < 0;
  }

  isRetrying(flow: number): boolean {
    return this.#retries.count[flow] > 0;
  }

  /** Whether the flow has tried one request several times, and not got past it. */
  isStuck(flow: number): boolean {
    const repeats = this.isRetrying(flow) ? this.#retries.repeats[flow] : 0;
    return Math.max(repeats, this.#naks.notReadyRun[flow]) >= MIN_TRIES_WHEN_STUCK;
  }

  /** Whether the sender is retrying a read, whose response was skipped and has not come since. */
  lacksReadData(flow: number): boolean {
    const end = this.#skips.responseEnd[flow];
    const { latestPsn, isLatestAnswered } = this.#retries;
    return this.isRetrying(flow) && !isLatestAnswered[flow] && end !== 0 && psnDistance(latestPsn[flow], end - 1) < 0;
  }

  /** Whether a NAK has asked for a retransmission that has not begun. */
  expectsRewind(flow: number): boolean {
    return this.#naks.expectedRewinds[flow] > 0;
  }

  retriesOf(flow: number): Retries {
    const { count, unanswered, psn, frame, payload, smallestPayload, hasMovedOn } = this.#retries;
    return {
      count: count[flow],
      unanswered: unanswered[flow],
      psn: psn[flow],
      frame: frame[flow],
      payload: payload[flow],
      smallestPayload: smallestPayload[flow],
      hasMovedOn: hasMovedOn[flow] === 1,
      wasNaked: this.#naks.sequencePsn[flow] === this.#flows.sequence.unacknowledged[flow] + 1 &&
        this.#naks.countedAs[flow] !== 0,
    };
  }

  /** When the present run of retries began. */
  retryTimeOf(flow: number): number {
    return this.#retries.time[flow];
  }

  /** The requests jumped over `psn`. */
  noteSkippedRequest(flow: number, psn: number): void {
    const { request } = this.#skips;
    const isStale = request[flow] === 0 ||
      psnDistance(request[flow] - 1, this.#flows.sequence.unacknowledged[flow]) < 0;
    if (isStale) request[flow] = psn + 1;
  }

  /** The responses to reads or atomics jumped to `psn`. */
  noteSkippedResponse(flow: number, psn: number): void {
    this.#skips.responseEnd[flow] = psn + 1;
  }

  noteNewRequest(flow: number): void {
    if (this.#retries.count[flow] > 0) this.#retries.hasMovedOn[flow] = 1;
  }

  noteRetransmission(flow: number, packet: PacketRecord): void {
    const { payload, smallestPayload } = this.#retries;
    const size = packet.operation!.verb === "read"
      ? Math.min(packet.length, this.#flows.ends.mtu[flow] || MAX_MTU)
      : packet.payload;
    payload[flow] = Math.max(payload[flow], size);
    smallestPayload[flow] = Math.min(smallestPayload[flow], size);
  }

  noteResponse(flow: number, packet: PacketRecord): void {
    if (this.#retries.unanswered[flow] > 0) this.#retries.unanswered[flow] = 0;
    if (this.isRetrying(flow) && packet.psn === this.#retries.latestPsn[flow]) this.#retries.isLatestAnswered[flow] = 1;
    const { responseEnd } = this.#skips;
    if (responseEnd[flow] === psnAdd(packet.psn, 1) + 1) responseEnd[flow] = 0;
  }

  /** `isAhead` says that the response covers more than has been retransmitted, so the originals had arrived. */
  noteProgress(flow: number, isAhead: boolean): void {
    const naks = this.#naks;
    const retries = this.#retries;
    if (retries.count[flow] > 0) {
      const isUnexplained = INCIDENTS[retries.unconfirmedAs[flow]] === "timeout";
      if (isAhead && isUnexplained) retries.unconfirmedAs[flow] = INCIDENTS.indexOf("response_lost");
      else if (isUnexplained && retries.unconfirmed[flow] === 1) {
        retries.timeoutEnd[flow] = this.#flows.sequence.unacknowledged[flow] + 1;
      }
      this.confirmLosses(flow);
      retries.count[flow] = retries.payload[flow] = 0;
    }
    if (naks.notReadyRun[flow] > 0) naks.notReadyRun[flow] = 0;
    const end = naks.recoveryEnd[flow];
    if (end !== 0 && psnDistance(this.#flows.sequence.unacknowledged[flow], end - 1) > 0) {
      naks.recoveryEnd[flow] =
        naks.expectedRewinds[flow] =
        naks.notReadyPsn[flow] =
        naks.sequencePsn[flow] =
          0;
      this.#skips.lateEnd[flow] = 0;
    }
  }

  /** A responder acknowledges a duplicate again. After a timeout, that shows that it had the originals. */
  noteRepeatedAck(flow: number, packet: PacketRecord): void {
    const { timeoutEnd, frame, time } = this.#retries;
    if (timeoutEnd[flow] !== psnAdd(packet.psn, 1) + 1) return;
    timeoutEnd[flow] = 0;
    this.#flows.retract(flow, "timeout");
    this.#flows.tally(flow, "response_lost", 1, frame[flow], time[flow]);
  }

  /** Counts the unexplained rewinds as loss. */
  confirmLosses(flow: number): void {
    const { unconfirmed, unconfirmedAs, time, frame } = this.#retries;
    if (unconfirmed[flow] === 0) return;
    this.#flows.tally(flow, INCIDENTS[unconfirmedAs[flow]], unconfirmed[flow], frame[flow], time[flow]);
    unconfirmed[flow] = 0;
  }

  noteNotReady(flow: number, packet: PacketRecord): void {
    const naks = this.#naks;
    const flows = this.#flows;
    // In a capture that starts between two RNR NAKs, what came before this one followed from the last.
    if (flows.countOf(flow, "nak_not_ready") === 1 && flows.counts.responses[flow] <= 2) {
      this.#retries.unconfirmed[flow] = 0;
      const sawLoss = INCIDENTS[naks.countedAs[flow]] === "request_lost_before";
      if (naks.sequencePsn[flow] === packet.psn + 1 && !sawLoss) this.#retractNakLoss(flow);
    }
    this.confirmLosses(flow);
    this.#retries.count[flow] = 0;
    naks.notReadyPsn[flow] = packet.psn + 1;
    naks.notReadyRun[flow] = Math.min(naks.notReadyRun[flow] + 1, 0xffff);
    this.#expectRewind(flow);
  }

  noteSequenceNak(flow: number, packet: PacketRecord): void {
    const naks = this.#naks;
    const { psn } = packet;
    const isRepeat = naks.sequencePsn[flow] === psn + 1 && this.expectsRewind(flow);
    // A responder drops what follows a packet that it was not ready for, and what overtakes a late one.
    const isConsequence = naks.notReadyPsn[flow] === psn + 1 || this.#cameLate(flow, psn);
    naks.sequencePsn[flow] = psn + 1;
    this.#expectRewind(flow);
    if (isRepeat) return;
    naks.countedAs[flow] = 0;
    if (isConsequence) return;
    const loss = this.#placeOfLostRequest(flow, psn);
    naks.countedAs[flow] = INCIDENTS.indexOf(loss);
    this.#flows.note(flow, loss, packet);
  }

  /** A request that had been skipped came without the sender going back. */
  noteLateRequest(flow: number, packet: PacketRecord): void {
    const { lateEnd, lateRun } = this.#skips;
    lateRun[flow] = lateEnd[flow] === packet.psn + 1 ? lateRun[flow] + 1 : 1;
    lateEnd[flow] = psnAdd(packet.psn, 1) + 1;
    if (this.#naks.sequencePsn[flow] === packet.psn + 1) this.#retractNakLoss(flow);
    this.#flows.note(flow, "reordered", packet);
  }

  /** The sender went back to this request. `awaitsResponse` says that one which asks for a response is unanswered. */
  noteRewind(flow: number, packet: PacketRecord, wasMissing: boolean, awaitsResponse: boolean): void {
    const flows = this.#flows;
    const naks = this.#naks;
    const skips = this.#skips;
    const { psn } = packet;
    const isAnswered = flows.counts.responses[flow] > 0;
    const isAcknowledged = isAnswered && psnDistance(psn, flows.sequence.unacknowledged[flow]) < 0;
    const followsLate = skips.lateEnd[flow] === psn + 1 && !this.expectsRewind(flow);
    this.#countRetry(flow, packet);
    naks.recoveryEnd[flow] = flows.sequence.next[flow] + 1;
    skips.request[flow] = skips.lateEnd[flow] = 0;
    if (this.expectsRewind(flow)) {
      naks.expectedRewinds[flow]--;
    } else if (followsLate) {
      // What seemed late was the start of this retransmission.
      flows.retract(flow, "reordered", skips.lateRun[flow]);
      flows.note(flow, "request_lost_before", packet);
    } else if (isAcknowledged && this.#retries.unanswered[flow] > 1) {
      // The retry before this one drew no response, so none can have been lost in the same way again.
      this.#suspect(flow, "timeout", packet);
    } else if (skips.responseEnd[flow] !== 0 && psnDistance(psn, skips.responseEnd[flow] - 1) < 0) {
      flows.note(flow, "response_lost_before", packet);
    } else if (isAcknowledged) {
      flows.note(flow, "response_lost_after", packet);
    } else if (this.#outstanding.isWithinRead(flow, psn)) {
      this.#suspect(flow, isAnswered ? "response_lost_before" : "response_lost", packet);
    } else {
      const isRequestLost = wasMissing || (isAnswered && !awaitsResponse);
      this.#suspect(flow, isRequestLost ? "request_lost_before" : "timeout", packet);
    }
  }

  /** Carries a NAK over from the row that held the flow's responses before its first request. */
  adopt(other: number, flow: number): void {
    const { expectedRewinds, notReadyPsn, sequencePsn, countedAs } = this.#naks;
    notReadyPsn[flow] = notReadyPsn[other];
    sequencePsn[flow] = sequencePsn[other];
    countedAs[flow] = countedAs[other];
    if (expectedRewinds[other] > 0) this.#retries.unconfirmed[flow] = 0;
  }

  #expectRewind(flow: number): void {
    const { expectedRewinds, recoveryEnd } = this.#naks;
    expectedRewinds[flow] = Math.min(expectedRewinds[flow] + 1, MAX_EXPECTED_REWINDS);
    recoveryEnd[flow] = this.#flows.sequence.next[flow] + 1;
  }

  #retractNakLoss(flow: number): void {
    const { countedAs } = this.#naks;
    if (countedAs[flow] !== 0) this.#flows.retract(flow, INCIDENTS[countedAs[flow]]);
    countedAs[flow] = 0;
  }

  #cameLate(flow: number, psn: number): boolean {
    const { lateEnd, lateRun } = this.#skips;
    const behind = psnDistance(lateEnd[flow] - 1, psn);
    return lateEnd[flow] !== 0 && behind > 0 && behind <= lateRun[flow];
  }

  #placeOfLostRequest(flow: number, psn: number): Incident {
    const { counts, sequence } = this.#flows;
    const isInCapture = counts.packets[flow] > 0 && psnDistance(psn, sequence.first[flow]) >= 0 &&
      psnDistance(psn, sequence.next[flow]) < 0;
    if (!isInCapture) return "request_lost";
    const wasSkipped = this.#skips.request[flow] === psn + 1 || this.#outstanding.isMissing(flow, psn);
    return wasSkipped ? "request_lost_before" : "request_lost_after";
  }

  #countRetry(flow: number, packet: PacketRecord): void {
    const retries = this.#retries;
    // Where the capture lacks the responses, going back to a later PSN is the only sign of progress. Elsewhere it
    // can mean that the capture dropped the retry's first packet.
    const mayHaveProgressed = this.#flows.counts.responses[flow] === 0 || retries.hasMovedOn[flow] === 1;
    if (retries.count[flow] === 0 || (mayHaveProgressed && psnDistance(packet.psn, retries.psn[flow]) > 0)) {
      this.confirmLosses(flow);
      retries.count[flow] = retries.unanswered[flow] = retries.payload[flow] = 0;
      retries.smallestPayload[flow] = MAX_MTU;
      retries.psn[flow] = packet.psn;
      retries.frame[flow] = packet.frame;
      retries.time[flow] = packet.time;
    }
    const isRepeat = retries.count[flow] > 0 && retries.latestPsn[flow] === packet.psn;
    retries.repeats[flow] = isRepeat ? Math.min(retries.repeats[flow] + 1, 0xffff) : 1;
    retries.latestPsn[flow] = packet.psn;
    retries.isLatestAnswered[flow] = 0;
    retries.count[flow] = Math.min(retries.count[flow] + 1, 0xffff);
    retries.unanswered[flow] = Math.min(retries.unanswered[flow] + 1, 0xffff);
    retries.hasMovedOn[flow] = 0;
  }

  #suspect(flow: number, loss: Incident, packet: PacketRecord): void {
    const { unconfirmed, unconfirmedAs } = this.#retries;
    if (unconfirmed[flow] === 0) unconfirmedAs[flow] = INCIDENTS.indexOf(loss);
    unconfirmed[flow] = Math.min(unconfirmed[flow] + 1, 0xffff);
    this.#flows.announce(flow, loss, packet, 1);
  }
}
