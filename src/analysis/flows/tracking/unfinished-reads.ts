// A read counts as delivered at its last response, since the capture may have dropped those before it. Only the
// requester's retries show that they were really lost, so the reads that it still asks for at the end are taken back.
import type { PacketRecord } from "../../../protocol/core/packet-record.ts";
import { f64, i32, u32 } from "./columns.ts";
import type { FlowTable } from "./flow-table.ts";
import type { MessageCounter } from "./message-counter.ts";
import { psnAdd, psnDistance } from "./psn.ts";

export class UnfinishedReads {
  readonly #flows: FlowTable;
  readonly #messages: MessageCounter;
  readonly #withHole;
  readonly #askedAgain;

  constructor(flows: FlowTable, messages: MessageCounter) {
    this.#flows = flows;
    this.#messages = messages;
    // The latest read of which a response was skipped. A retry asks only for its rest, but all of it was counted.
    this.#withHole = flows.rows.columns({ end: i32(), length: u32() });
    this.#askedAgain = flows.rows.columns({ count: u32(), bytes: f64() });
  }

  /** `end` is the PSN after the read's last. */
  noteHole(flow: number, end: number, length: number): void {
    this.#withHole.end[flow] = end;
    this.#withHole.length[flow] = length;
  }

  noteRewind(flow: number): void {
    this.#askedAgain.count[flow] = this.#askedAgain.bytes[flow] = 0;
  }

  noteRetransmission(flow: number, packet: PacketRecord, span: number): void {
    const { psn, length } = packet;
    const wasCounted = psnDistance(psn, this.#flows.sequence.first[flow]) >= 0 && this.#messages.hasPassed(flow, psn);
    if (packet.operation!.verb !== "read" || !wasCounted) return;
    const hasHole = this.#withHole.end[flow] === psnAdd(psn, span);
    this.#askedAgain.count[flow]++;
    this.#askedAgain.bytes[flow] += Math.max(length, hasHole ? this.#withHole.length[flow] : 0);
  }

  /** Call it at the end of the capture, for a flow that still lacks the data. */
  takeBack(flow: number): void {
    const { read, bytes } = this.#flows.counts;
    read[flow] -= Math.min(this.#askedAgain.count[flow], read[flow]);
    bytes[flow] -= Math.min(this.#askedAgain.bytes[flow], bytes[flow]);
  }
}
