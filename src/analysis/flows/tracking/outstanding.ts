// The requests that await their response: for each flow, a list of fragments in the order of their PSNs.
import type { PacketRecord } from "../../../protocol/core/packet-record.ts";
import { ColumnTable, f64, i32, NONE, u16, u32, u8 } from "./columns.ts";
import { type FlowTable, MAX_FLOWS } from "./flow-table.ts";
import {
  ATOMIC_BYTES,
  HAS_FIRST,
  HAS_LAST,
  KIND_MASK,
  type MessageCounter,
  MessageKind,
  messageKindOf,
} from "./message-counter.ts";
import { psnAdd, psnDistance } from "./psn.ts";
import type { UnfinishedReads } from "./unfinished-reads.ts";

/** Beyond these, as when the capture lacks the responses, a flow's oldest fragment is taken for delivered. */
const MAX_FRAGMENTS_A_FLOW = 8192;
const MAX_FRAGMENTS = 1 << 20;

export function shapeOf(packet: PacketRecord): number {
  const { verb, position } = packet.operation!;
  const isFirst = position === "first" || position === "only";
  const isLast = position === "last" || position === "only";
  return messageKindOf(verb) | (isFirst ? HAS_FIRST : 0) | (isLast ? HAS_LAST : 0);
}

/** The bytes that a request moves. A read's are in its length. */
export function bytesOf(packet: PacketRecord, shape: number): number {
  return (shape & KIND_MASK) === MessageKind.Atomic ? ATOMIC_BYTES : packet.payload;
}

function needsOwnResponse(shape: number): boolean {
  return (shape & KIND_MASK) >= MessageKind.Read;
}

export class Outstanding {
  /** When the request that the latest `acknowledge` answered directly was sent, or NaN. */
  answeredTime = NaN;
  /** Whether the latest `acknowledge` passed over a read or an atomic whose own response was not seen. */
  hasSkippedResponse = false;

  readonly #flows: FlowTable;
  readonly #messages: MessageCounter;
  readonly #unfinishedReads: UnfinishedReads;
  readonly #lists;
  /** Every flow can have one fragment, even when the rest are used up. */
  readonly #pool = new ColumnTable(MAX_FRAGMENTS + MAX_FLOWS);
  readonly #fragments = this.#pool.columns({
    next: i32(),
    psn: i32(),
    span: i32(),
    shape: u8(),
    bytes: u32(),
    length: u32(),
    /** Of its latest packet. */
    time: f64(),
  });
  #firstFree = NONE;
  #used = 0;

  constructor(flows: FlowTable, messages: MessageCounter, unfinishedReads: UnfinishedReads) {
    this.#unfinishedReads = unfinishedReads;
    this.#flows = flows;
    this.#messages = messages;
    // A retransmission visits the fragments in order, so a search goes on from `cursor`, where the last one ended.
    this.#lists = flows.rows.columns({ head: i32(), tail: i32(), cursor: i32(), count: u16() });
  }

  /** Adds a request that lies beyond all earlier ones, and covers `span` PSNs. */
  append(flow: number, packet: PacketRecord, span: number): void {
    const fragments = this.#fragments;
    const tail = this.#lists.tail[flow];
    const shape = shapeOf(packet);
    const continuesTail = tail !== NONE && (shape & HAS_FIRST) === 0 && this.#endOf(tail) === packet.psn &&
      (fragments.shape[tail] & ~HAS_FIRST) === (shape & KIND_MASK);
    if (continuesTail) {
      fragments.span[tail]++;
      fragments.shape[tail] |= shape;
      fragments.bytes[tail] += packet.payload;
      fragments.time[tail] = packet.time;
    } else {
      this.#makeRoom(flow);
      this.#insert(flow, this.#lists.tail[flow], packet, span);
    }
  }

  /** Adds an earlier request if it has not been seen, and returns whether that was so. */
  fill(flow: number, packet: PacketRecord, span: number): boolean {
    if (!this.isMissing(flow, packet.psn)) return false;
    this.#makeRoom(flow);
    if (this.#messages.hasPassed(flow, packet.psn)) return true;
    const before = this.#lastAtOrBefore(flow, packet.psn);
    const after = before === NONE ? this.#lists.head[flow] : this.#fragments.next[before];
    const room = after === NONE ? span : psnDistance(this.#fragments.psn[after], packet.psn);
    this.#insert(flow, before, packet, Math.min(span, room));
    return true;
  }

  /** Whether no request with this PSN has been seen, and none after it has been delivered. */
  isMissing(flow: number, psn: number): boolean {
    if (this.#messages.hasPassed(flow, psn)) return false;
    const fragment = this.#lastAtOrBefore(flow, psn);
    return fragment === NONE || psnDistance(psn, this.#endOf(fragment)) >= 0;
  }

  /** Whether the PSN lies within a read, after its first. */
  isWithinRead(flow: number, psn: number): boolean {
    const fragment = this.#lastAtOrBefore(flow, psn);
    return fragment !== NONE && (this.#fragments.shape[fragment] & KIND_MASK) === MessageKind.Read &&
      this.#fragments.psn[fragment] !== psn && psnDistance(psn, this.#endOf(fragment)) < 0;
  }

  /** Corrects the PSNs that the latest request covers, once the MTU of its read is known. */
  resizeLast(flow: number, psn: number, span: number): void {
    const tail = this.#lists.tail[flow];
    if (tail !== NONE && this.#fragments.psn[tail] === psn) this.#fragments.span[tail] = span;
  }

  /**
   * Delivers what lies before `end`. Responses have covered what is before `from` already, and the present one carries
   * the PSN `psn`. With `keepsLast`, the last fragment stays, since its size is not known yet.
   */
  acknowledge(flow: number, from: number, end: number, psn: number, keepsLast: boolean): void {
    const fragments = this.#fragments;
    const lists = this.#lists;
    this.answeredTime = NaN;
    this.hasSkippedResponse = false;
    for (let head = lists.head[flow]; head !== NONE; head = lists.head[flow]) {
      const start = fragments.psn[head];
      if (psnDistance(start, end) >= 0) return;
      const headEnd = this.#endOf(head);
      if (!needsOwnResponse(fragments.shape[head])) {
        if (headEnd === end) this.answeredTime = fragments.time[head];
      } else if (start === psn) {
        this.answeredTime = fragments.time[head];
      } else if (psn !== from && psnDistance(headEnd, from) > 0) {
        this.hasSkippedResponse = true;
        this.#unfinishedReads.noteHole(flow, headEnd, fragments.length[head]);
      }
      if (psnDistance(headEnd, end) > 0 || (keepsLast && head === lists.tail[flow])) return;
      this.#deliverHead(flow);
    }
  }

  #endOf(fragment: number): number {
    return psnAdd(this.#fragments.psn[fragment], this.#fragments.span[fragment]);
  }

  #lastAtOrBefore(flow: number, psn: number): number {
    const { next, psn: starts } = this.#fragments;
    const { head, cursor } = this.#lists;
    const isCursorUsable = cursor[flow] !== NONE && psnDistance(psn, starts[cursor[flow]]) >= 0;
    let found = isCursorUsable ? cursor[flow] : NONE;
    let following = isCursorUsable ? next[found] : head[flow];
    for (; following !== NONE && psnDistance(psn, starts[following]) >= 0; following = next[following]) {
      found = following;
    }
    return cursor[flow] = found;
  }

  #makeRoom(flow: number): void {
    const count = this.#lists.count[flow];
    if (count >= MAX_FRAGMENTS_A_FLOW || (count > 0 && this.#used >= MAX_FRAGMENTS)) this.#deliverHead(flow);
  }

  #insert(flow: number, before: number, packet: PacketRecord, span: number): void {
    const fragment = this.#firstFree === NONE ? this.#pool.addRow() : this.#firstFree;
    const fragments = this.#fragments;
    const lists = this.#lists;
    this.#firstFree = fragments.next[fragment];
    this.#used++;
    const shape = shapeOf(packet);
    fragments.psn[fragment] = packet.psn;
    fragments.span[fragment] = span;
    fragments.shape[fragment] = shape;
    fragments.bytes[fragment] = bytesOf(packet, shape);
    fragments.length[fragment] = (shape & KIND_MASK) === MessageKind.Atomic ? 0 : packet.length;
    fragments.time[fragment] = packet.time;
    fragments.next[fragment] = before === NONE ? lists.head[flow] : fragments.next[before];
    if (before === NONE) lists.head[flow] = fragment;
    else fragments.next[before] = fragment;
    if (before === lists.tail[flow]) lists.tail[flow] = fragment;
    lists.count[flow]++;
  }

  #deliverHead(flow: number): void {
    const { next, psn, span, shape, bytes, length } = this.#fragments;
    const lists = this.#lists;
    const { counts, ends } = this.#flows;
    const head = lists.head[flow];
    this.#messages.add(flow, psn[head], span[head], shape[head], bytes[head], length[head]);
    const largest = span[head] > 1 ? Math.min(bytes[head], ends.mtu[flow]) : bytes[head];
    if (largest > counts.largestDelivered[flow]) counts.largestDelivered[flow] = largest;
    lists.head[flow] = next[head];
    if (lists.tail[flow] === head) lists.tail[flow] = NONE;
    if (lists.cursor[flow] === head) lists.cursor[flow] = NONE;
    lists.count[flow]--;
    next[head] = this.#firstFree;
    this.#firstFree = head;
    this.#used--;
  }
}
