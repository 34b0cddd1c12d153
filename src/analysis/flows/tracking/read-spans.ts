// A read takes a PSN for each packet of its response, so its span depends on an MTU that the capture may not have shown.
import type { PacketRecord } from "../../../protocol/core/packet-record.ts";
import { MAX_MTU, MTUS } from "../../../protocol/schema/mtu.ts";
import { RecordFlag } from "../../../protocol/schema/packet-record.ts";
import { i32, u32, u8 } from "./columns.ts";
import { type FlowTable, Pairing } from "./flow-table.ts";
import type { Outstanding } from "./outstanding.ts";
import { packetsFor, psnAdd, psnDistance } from "./psn.ts";

/** What is unknown of a flow's latest request. */
const Unknown = { Nothing: 0, Mtu: 1, Length: 2 } as const;

/** A read whose length the capture cut is taken to span no more PSNs than this. */
const MAX_UNKNOWN_SPAN = 1 << 18;

export class ReadSpans {
  readonly #flows: FlowTable;
  readonly #outstanding: Outstanding;
  readonly #lastRead;

  constructor(flows: FlowTable, outstanding: Outstanding) {
    this.#flows = flows;
    this.#outstanding = outstanding;
    this.#lastRead = flows.rows.columns({
      unknown: u8(),
      psn: i32(),
      length: u32(),
      address: i32(),
      /** 1 once a read's length was cut off. The bytes are then counted from the responses. */
      wasCut: u8(),
    });
  }

  /** The PSNs that a request covers, or the fewest that it can. */
  spanOf(flow: number, packet: PacketRecord): number {
    return packet.operation!.verb === "read" ? packetsFor(packet.length, this.#flows.ends.mtu[flow] || MAX_MTU) : 1;
  }

  /** Whether the latest request is a read that may cover more PSNs than it has been given. */
  isUnsettled(flow: number): boolean {
    return this.#lastRead.unknown[flow] !== Unknown.Nothing;
  }

  hasCutReads(flow: number): boolean {
    return this.#lastRead.wasCut[flow] === 1;
  }

  /** The PSN after the highest that the flow's requests can have covered. */
  furthestNext(flow: number): number {
    const { unknown, psn, length } = this.#lastRead;
    if (unknown[flow] === Unknown.Nothing) return this.#flows.sequence.next[flow];
    return psnAdd(psn[flow], unknown[flow] === Unknown.Mtu ? packetsFor(length[flow], MTUS[0]) : MAX_UNKNOWN_SPAN);
  }

  /** Call it for each read that lies beyond all earlier requests. */
  noteRead(flow: number, packet: PacketRecord): void {
    const lastRead = this.#lastRead;
    const isCut = packet.has(RecordFlag.HeadersCut);
    if (!isCut && (this.#flows.ends.mtu[flow] > 0 || packet.length <= MTUS[0])) return;
    if (isCut) lastRead.wasCut[flow] = 1;
    lastRead.unknown[flow] = isCut ? Unknown.Length : Unknown.Mtu;
    lastRead.psn[flow] = packet.psn;
    lastRead.length[flow] = packet.length;
    lastRead.address[flow] = packet.address;
  }

  /** Every packet of a message but the last is full, in requests and responses alike. */
  learnMtu(flow: number, packet: PacketRecord): void {
    const { position } = packet.operation!;
    if (position !== "first" && position !== "middle") return;
    if (packet.payload !== this.#flows.ends.mtu[flow] && MTUS.includes(packet.payload)) {
      this.#setMtu(flow, packet.payload);
    }
  }

  /** The last packet of the latest read's response shows where it ends. */
  learnFromResponse(flow: number, packet: PacketRecord): void {
    // The response may be another flow's, and a wrong span would make the next requests look like retransmissions.
    const { pairing, mtu } = this.#flows.ends;
    if (pairing[flow] === Pairing.Guess) return;
    if (mtu[flow] === 0) this.learnMtu(flow, packet);
    const { position } = packet.operation!;
    if (!this.isUnsettled(flow) || position === "first" || position === "middle") return;
    const span = psnDistance(packet.psn, this.#lastRead.psn[flow]) + 1;
    if (this.#canSpan(flow, span)) this.#settle(flow, span);
  }

  /** The request after a read shows where that ends, unless it asks again for the rest of it. */
  learnFromRequest(flow: number, packet: PacketRecord): void {
    if (!this.isUnsettled(flow)) return;
    const { psn, length, address } = this.#lastRead;
    const distance = psnDistance(packet.psn, psn[flow]);
    if (distance <= 0) return;
    const skipped = length[flow] - packet.length;
    const asksForRest = packet.operation!.verb === "read" && (packet.address - address[flow] | 0) === skipped &&
      MTUS.includes(skipped / distance);
    if (asksForRest) {
      this.#setMtu(flow, skipped / distance);
    } else if (this.#canSpan(flow, distance)) {
      this.#settle(flow, distance);
    } else if (psnDistance(packet.psn, this.#flows.sequence.next[flow]) >= 0) {
      this.#lastRead.unknown[flow] = Unknown.Nothing;
    }
  }

  #canSpan(flow: number, span: number): boolean {
    const { unknown, length } = this.#lastRead;
    if (unknown[flow] === Unknown.Length) return span > 0 && span <= MAX_UNKNOWN_SPAN;
    return MTUS.some((mtu) => packetsFor(length[flow], mtu) === span);
  }

  #setMtu(flow: number, mtu: number): void {
    const { unknown, length } = this.#lastRead;
    this.#flows.ends.mtu[flow] = mtu;
    if (unknown[flow] === Unknown.Mtu) this.#settle(flow, packetsFor(length[flow], mtu));
  }

  #settle(flow: number, span: number): void {
    const { unknown, psn } = this.#lastRead;
    unknown[flow] = Unknown.Nothing;
    this.#flows.sequence.next[flow] = psnAdd(psn[flow], span);
    this.#outstanding.resizeLast(flow, psn[flow], span);
  }
}
