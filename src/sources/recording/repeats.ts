import type { Packet } from "./writer.ts";

const HEADER_BYTES = 16;
const SEQ_AT = 8;
const ERROR_TYPE = 2;
/** Where an acknowledgement repeats the request's header. */
const ECHO_AT = HEADER_BYTES + 4;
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

function areEqual(these: readonly Uint32Array[], those: readonly Uint32Array[]): boolean {
  return these.length === those.length &&
    these.every((words, i) => words.length === those[i].length && words.every((word, at) => word === those[i][at]));
}

/** Remembers the last answer that was written for each request. */
export class Repeats {
  readonly #written = new Map<string, { seq: number; answer: Uint32Array[] }>();

  /** The sequence number of the written exchange that this one repeats. If there is none, it takes that place. */
  find(packets: readonly Packet[]): number | undefined {
    const [request, ...answer] = packets.map(({ bytes }) => withoutAddresses(bytes));
    const key = request.join(), old = this.#written.get(key);
    if (old && areEqual(old.answer, answer)) return old.seq;
    if (this.#written.size >= MAX_REMEMBERED) this.clear();
    this.#written.set(key, { seq: new Uint32Array(packets[0].bytes.slice(SEQ_AT, SEQ_AT + 4).buffer)[0], answer });
  }

  clear(): void {
    this.#written.clear();
  }
}
