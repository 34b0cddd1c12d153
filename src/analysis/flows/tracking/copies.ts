// Tells a packet that the capture holds twice, as from two interfaces or mirror ports, from a retransmission.
import type { PacketRecord } from "../../../protocol/core/packet-record.ts";
import { RecordFlag } from "../../../protocol/schema/packet-record.ts";
import { u32, u8 } from "./columns.ts";
import type { FlowTable } from "./flow-table.ts";
import { psnDistance } from "./psn.ts";
import { NOT_FOUND, type RecentPackets } from "./recent-packets.ts";

/** How far apart two sightings can be, in nanoseconds, by what else shows that they are one packet. */
const WITH_IP_ID = 1e9;
const FROM_TWO_PLACES = 50e6;
const IN_A_DOUBLED_FLOW = 10e6;
const BEFORE_A_TIMEOUT = 500e3;
const BACK_TO_BACK = 20e3;

export class CopyDetector {
  readonly #flows: FlowTable;
  readonly #recent: RecentPackets;
  readonly #state;

  constructor(flows: FlowTable, recent: RecentPackets) {
    this.#flows = flows;
    this.#recent = recent;
    this.#state = flows.rows.columns({
      /** The most copies that one of the flow's requests has had. */
      copiesEach: u8(),
      /** 1 once two successive requests had different IP IDs. Some adapters always send the same. */
      hasIpIds: u8(),
      lastIpId: u32(),
      lastRequestFrame: u32(),
      lastNakFrame: u32(),
    });
  }

  /** After a NAK, the same request can come again within microseconds. */
  noteNak(flow: number, packet: PacketRecord): void {
    this.#state.lastNakFrame[flow] = packet.frame;
  }

  /** Whether the packet is a second sighting of a recent one. */
  isCopy(flow: number, packet: PacketRecord, isRequest: boolean): boolean {
    const recent = this.#recent;
    const state = this.#state;
    const slot = isRequest && this.#isBeyondAll(flow, packet) ? NOT_FOUND : recent.findEqual(flow, packet);
    if (slot === NOT_FOUND || !this.#isSamePacket(flow, slot, packet)) {
      if (isRequest) this.#noteRequest(flow, packet);
      return false;
    }
    this.#flows.counts.copies[flow]++;
    if (recent.copies[slot] < 255) recent.copies[slot]++;
    if (isRequest) state.copiesEach[flow] = Math.max(state.copiesEach[flow], recent.copies[slot]);
    // A switch between the two places may have marked it.
    if (packet.has(RecordFlag.Congested) && !recent.isMarked[slot]) {
      recent.isMarked[slot] = 1;
      this.#flows.note(flow, isRequest ? "marked" : "marked_response", packet);
    }
    return true;
  }

  /** Most requests are, and then need no search. */
  #isBeyondAll(flow: number, { service, psn }: PacketRecord): boolean {
    return service === "RC" && psnDistance(psn, this.#flows.sequence.next[flow]) >= 0;
  }

  #noteRequest(flow: number, packet: PacketRecord): void {
    const state = this.#state;
    if (state.lastRequestFrame[flow] !== 0) state.hasIpIds[flow] = Number(packet.ipId >>> 0 !== state.lastIpId[flow]);
    state.lastIpId[flow] = packet.ipId;
    state.lastRequestFrame[flow] = packet.frame;
  }

  #isSamePacket(flow: number, slot: number, packet: PacketRecord): boolean {
    const recent = this.#recent;
    const state = this.#state;
    const apart = Math.abs(packet.time - recent.time[slot]);
    const frame = recent.frame[slot];
    const isFirst = frame === this.#flows.counts.firstFrame[flow];
    const isUnprovoked = state.lastNakFrame[flow] <= frame;
    const isDoubled = state.copiesEach[flow] > 0;
    // Until a second request tells, an IP ID other than the usual constants is taken to count packets.
    const hasIpIds = state.hasIpIds[flow] === 1 || (isFirst && packet.ipId > 1 && apart <= FROM_TWO_PLACES);
    if (packet.vantage !== recent.vantage[slot]) {
      return hasIpIds ? apart <= WITH_IP_ID : apart <= FROM_TWO_PLACES && (isDoubled || isUnprovoked);
    }
    if (recent.copies[slot] < state.copiesEach[flow]) return apart <= (hasIpIds ? WITH_IP_ID : IN_A_DOUBLED_FLOW);
    if (!isUnprovoked) return false;
    if (state.hasIpIds[flow] === 1) return apart <= IN_A_DOUBLED_FLOW;
    // A response between the two sightings can have made the sender go back, as one that skips a read's data does.
    const { counts, times } = this.#flows;
    const wasAnswered = counts.responses[flow] > 0 && times.lastResponse[flow] > recent.time[slot];
    const verb = packet.operation?.verb;
    const mayGoBack = wasAnswered && verb !== "send" && verb !== "write";
    if (isFirst) return apart <= (mayGoBack ? BACK_TO_BACK : BEFORE_A_TIMEOUT);
    return frame === state.lastRequestFrame[flow] && apart <= BACK_TO_BACK;
  }
}
