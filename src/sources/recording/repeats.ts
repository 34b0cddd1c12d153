import { ATTRIBUTES } from "../../protocol/schema/nldev.ts";
import { risesBetween } from "./series.ts";
import type { Packet } from "./writer.ts";

const HEADER_BYTES = 16;
const SEQ_AT = 8;
const ERROR_TYPE = 2;
/** Where an acknowledgement repeats the request's header. */
const ECHO_AT = HEADER_BYTES + 4;
const ATTRIBUTE_HEADER_BYTES = 4;
const ATTRIBUTE_ID_MASK = 0x3fff;
/** The nests that lead to a counter, and the counter. */
const COUNTER_PATH = ["stat_hwcounters", "stat_hwcounter_entry", "stat_hwcounter_entry_value"]
  .map((name) => ATTRIBUTES[name].id);
/** Bounds what is kept for devices that have gone. A reader keeps more. */
const MAX_REMEMBERED = 16_384;

/** A copy of a datagram in this host's byte order, with every sequence number and socket address zeroed. */
function withoutAddresses(datagram: Uint8Array): Uint32Array {
  const bytes = new Uint8Array(Math.ceil(datagram.length / 4) * 4);
  bytes.set(datagram);
  const words = new Uint32Array(bytes.buffer), halves = new Uint16Array(bytes.buffer);
  for (let at = 0; at + HEADER_BYTES <= bytes.length; at += Math.ceil(Math.max(words[at / 4], HEADER_BYTES) / 4) * 4) {
    bytes.fill(0, at + SEQ_AT, at + HEADER_BYTES);
    if (halves[at / 2 + 2] === ERROR_TYPE) bytes.fill(0, at + ECHO_AT + SEQ_AT, at + ECHO_AT + HEADER_BYTES);
  }
  return words;
}

/** Returns the counters in a datagram's first message, and leaves zeros in their place. */
function takeCounters({ buffer }: Uint32Array): bigint[] {
  const view = new DataView(buffer), counters: bigint[] = [];
  const visit = (start: number, end: number, depth: number): void => {
    for (let at = start, size = 0; at + ATTRIBUTE_HEADER_BYTES <= end; at += Math.ceil(size / 4) * 4) {
      size = view.getUint16(at, true);
      if (size < ATTRIBUTE_HEADER_BYTES || at + size > end) return;
      if ((view.getUint16(at + 2, true) & ATTRIBUTE_ID_MASK) !== COUNTER_PATH[depth]) continue;
      const valueAt = at + ATTRIBUTE_HEADER_BYTES;
      if (depth < COUNTER_PATH.length - 1) {
        visit(valueAt, at + size, depth + 1);
      } else if (size === ATTRIBUTE_HEADER_BYTES + 8) {
        counters.push(view.getBigUint64(valueAt, true));
        view.setBigUint64(valueAt, 0n);
      }
    }
  };
  if (view.byteLength >= HEADER_BYTES) visit(HEADER_BYTES, Math.min(view.getUint32(0, true), view.byteLength), 0);
  return counters;
}

function areEqual(these: readonly Uint32Array[], those: readonly Uint32Array[]): boolean {
  return these.length === those.length &&
    these.every((words, i) => words.length === those[i].length && words.every((word, at) => word === those[i][at]));
}

export interface Repeat {
  /** Of the exchange that was written. */
  seq: number;
  /** How much each counter has risen since the last repeat, if any has. */
  rises?: number[];
}

/** Remembers the last answer that was written for each request. */
export class Repeats {
  readonly #written = new Map<string, { seq: number; answer: Uint32Array[]; counters: bigint[] }>();

  /** The written exchange that this one repeats. If there is none, it takes that place. */
  find(packets: readonly Packet[], allowsRises: boolean): Repeat | undefined {
    const [request, ...answer] = packets.map(({ bytes }) => withoutAddresses(bytes));
    const key = request.join(), old = this.#written.get(key);
    const counters = allowsRises && answer.length > 0 ? takeCounters(answer[0]) : [];
    const rises = old && areEqual(old.answer, answer) && risesBetween(old.counters, counters);
    if (rises) {
      old.counters = counters;
      return { seq: old.seq, ...rises.some((rise) => rise !== 0) && { rises } };
    }
    if (this.#written.size >= MAX_REMEMBERED) this.clear();
    const [seq] = new Uint32Array(packets[0].bytes.slice(SEQ_AT, SEQ_AT + 4).buffer);
    this.#written.set(key, { seq, answer, counters });
  }

  clear(): void {
    this.#written.clear();
  }
}
