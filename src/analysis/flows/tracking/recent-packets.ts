// Remembers the latest packets of the whole capture, to tell a second sighting or a reused PSN from a retransmission.
import type { PacketRecord } from "../../../protocol/core/packet-record.ts";
import { RecordFlag } from "../../../protocol/schema/packet-record.ts";

const CAPACITY = 1 << 16;
const BUCKETS = 2 * CAPACITY;
/** A PSN that is retransmitted again and again must not make each search long. */
const MAX_STEPS = 16;

export const NOT_FOUND = -1;

/** A ring with a hash index by flow and PSN. A packet is named by its slot in the ring. */
export class RecentPackets {
  readonly flow = new Int32Array(CAPACITY);
  readonly psn = new Int32Array(CAPACITY);
  readonly opcode = new Uint8Array(CAPACITY);
  readonly payload = new Uint16Array(CAPACITY);
  readonly content = new Int32Array(CAPACITY);
  readonly address = new Int32Array(CAPACITY);
  readonly length = new Uint32Array(CAPACITY);
  readonly ipId = new Int32Array(CAPACITY);
  readonly vantage = new Int32Array(CAPACITY);
  readonly frame = new Uint32Array(CAPACITY);
  readonly time = new Float64Array(CAPACITY);
  readonly isMarked = new Uint8Array(CAPACITY);
  readonly isCut = new Uint8Array(CAPACITY);
  readonly copies = new Uint8Array(CAPACITY);
  /** The links hold serial numbers, so that one to a slot that has since been overwritten can be told. */
  readonly #heads = new Float64Array(BUCKETS);
  readonly #previous = new Float64Array(CAPACITY);
  #serial = CAPACITY;

  add(flow: number, packet: PacketRecord): void {
    const slot = ++this.#serial & (CAPACITY - 1);
    const bucket = bucketOf(flow, packet.psn);
    this.#previous[slot] = this.#heads[bucket];
    this.#heads[bucket] = this.#serial;
    this.flow[slot] = flow;
    this.psn[slot] = packet.psn;
    this.opcode[slot] = packet.opcode;
    this.payload[slot] = packet.payload;
    this.content[slot] = packet.content;
    this.address[slot] = packet.address;
    this.length[slot] = packet.length;
    this.ipId[slot] = packet.ipId;
    this.vantage[slot] = packet.vantage;
    this.frame[slot] = packet.frame;
    this.time[slot] = packet.time;
    this.isMarked[slot] = Number(packet.has(RecordFlag.Congested));
    this.isCut[slot] = Number(packet.has(RecordFlag.HeadersCut));
    this.copies[slot] = 0;
  }

  /** The latest packet of the flow with this PSN whose opcode has a 1 in `opcodes`. */
  find(flow: number, psn: number, opcodes: Uint8Array): number {
    let serial = this.#heads[bucketOf(flow, psn)];
    for (let step = 0; step < MAX_STEPS && this.#serial - serial < CAPACITY; step++) {
      const slot = serial & (CAPACITY - 1);
      if (this.flow[slot] === flow && this.psn[slot] === psn && opcodes[this.opcode[slot]]) return slot;
      serial = this.#previous[slot];
    }
    return NOT_FOUND;
  }

  /** The latest packet of the flow whose transport headers and IP ID equal this one's. */
  findEqual(flow: number, { psn, content, ipId }: PacketRecord): number {
    let serial = this.#heads[bucketOf(flow, psn)];
    for (let step = 0; step < MAX_STEPS && this.#serial - serial < CAPACITY; step++) {
      const slot = serial & (CAPACITY - 1);
      const isEqual = this.flow[slot] === flow && this.psn[slot] === psn && this.content[slot] === content &&
        this.ipId[slot] === ipId;
      if (isEqual) return slot;
      serial = this.#previous[slot];
    }
    return NOT_FOUND;
  }

  /** The flows of the latest packets, the newest first. */
  latestFlows(count: number): number[] {
    const length = Math.min(count, this.#serial - CAPACITY);
    return Array.from({ length }, (_, i) => this.flow[(this.#serial - i) & (CAPACITY - 1)]);
  }
}

/** A flow's consecutive PSNs share cache lines. */
function bucketOf(flow: number, psn: number): number {
  return ((Math.imul(flow, 0x9e3779b1) >>> 15) + psn) & (BUCKETS - 1);
}
