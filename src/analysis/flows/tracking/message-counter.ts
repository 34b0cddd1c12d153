// Puts delivered packets together into messages, and counts each once. Packets come in the order of their PSNs.
import type { Verb } from "../../../protocol/schema/transport.ts";
import { i32, u32, u8 } from "./columns.ts";
import type { FlowTable } from "./flow-table.ts";
import { psnAdd, psnDistance } from "./psn.ts";

/** A fragment is a run of packets of one message. Its shape is its kind, plus `HAS_FIRST` and `HAS_LAST`. */
export const MessageKind = { Other: 0, Send: 1, Write: 2, Read: 3, Atomic: 4 } as const;
export const KIND_MASK = 7;
export const HAS_FIRST = 8;
export const HAS_LAST = 16;

export const ATOMIC_BYTES = 8;

export function messageKindOf(verb: Verb): number {
  if (verb === "write") return MessageKind.Write;
  if (verb === "send") return MessageKind.Send;
  if (verb === "read") return MessageKind.Read;
  return verb === "atomic" ? MessageKind.Atomic : MessageKind.Other;
}

export class MessageCounter {
  readonly #flows: FlowTable;
  readonly #state;

  constructor(flows: FlowTable) {
    this.#flows = flows;
    this.#state = flows.rows.columns({
      hasStarted: u8(),
      nextPsn: i32(),
      /** The message whose last packet is still to come: its kind, its bytes so far, and the length in its RETH. */
      openKind: u8(),
      openBytes: u32(),
      openLength: u32(),
    });
  }

  /** Whether this PSN has been counted, or passed over. */
  hasPassed(flow: number, psn: number): boolean {
    return this.#state.hasStarted[flow] === 1 && psnDistance(psn, this.#state.nextPsn[flow]) < 0;
  }

  /** `length` is the message's whole length where its RETH gives it, or else 0. */
  add(flow: number, psn: number, span: number, shape: number, bytes: number, length: number): void {
    const state = this.#state;
    const kind = shape & KIND_MASK;
    const missing = state.hasStarted[flow] ? psnDistance(psn, state.nextPsn[flow]) : 0;
    if (missing > 0) this.#bridge(flow, missing, shape);
    if (shape & HAS_FIRST || state.openKind[flow] !== kind) this.#open(flow, kind, length);
    state.openBytes[flow] += bytes;
    if (shape & HAS_LAST) this.#close(flow);
    state.hasStarted[flow] = 1;
    state.nextPsn[flow] = psnAdd(psn, span);
  }

  /** Drops the message that is open, and starts again at the next first packet, as a UC receiver does after a gap. */
  abandon(flow: number): void {
    this.#state.openKind[flow] = MessageKind.Other;
    this.#state.hasStarted[flow] = 0;
  }

  isOpen(flow: number): boolean {
    return this.#state.openKind[flow] !== MessageKind.Other;
  }

  /** At the end of the capture: accounts for what was acknowledged after the last request that it holds. */
  finish(flow: number, unacknowledged: number): void {
    const missing = this.#state.hasStarted[flow] ? psnDistance(unacknowledged, this.#state.nextPsn[flow]) : 0;
    if (missing > 0) this.#bridge(flow, missing, HAS_FIRST);
  }

  /** Estimates what was in packets that arrived but that the capture lacks. All but a message's last are full. */
  #bridge(flow: number, missing: number, nextShape: number): void {
    const state = this.#state;
    const mtu = this.#flows.ends.mtu[flow];
    this.#flows.counts.uncaptured[flow] += missing;
    const continuesOpen = (nextShape & HAS_FIRST) === 0 && (nextShape & KIND_MASK) === state.openKind[flow];
    let left = missing;
    if (this.isOpen(flow)) {
      const isLengthKnown = state.openLength[flow] > 0 && mtu > 0;
      const needed = isLengthKnown ? Math.ceil((state.openLength[flow] - state.openBytes[flow]) / mtu) : Infinity;
      if (continuesOpen && needed > missing) {
        state.openBytes[flow] += missing * mtu;
        return;
      }
      if (!isLengthKnown) state.openBytes[flow] += (missing - 1) * mtu;
      left = Math.max(0, missing - needed);
      this.#close(flow);
    }
    if (nextShape & HAS_FIRST) return;
    this.#open(flow, nextShape & KIND_MASK, 0);
    state.openBytes[flow] = left * mtu;
  }

  #open(flow: number, kind: number, length: number): void {
    const state = this.#state;
    state.openKind[flow] = kind;
    state.openBytes[flow] = 0;
    state.openLength[flow] = length;
  }

  #close(flow: number): void {
    const { counts } = this.#flows;
    const state = this.#state;
    const kind = state.openKind[flow];
    state.openKind[flow] = MessageKind.Other;
    if (kind === MessageKind.Other) return;
    if (kind === MessageKind.Write) counts.write[flow]++;
    else if (kind === MessageKind.Send) counts.send[flow]++;
    else if (kind === MessageKind.Read) counts.read[flow]++;
    else counts.atomic[flow]++;
    counts.bytes[flow] += state.openLength[flow] || state.openBytes[flow];
  }
}
