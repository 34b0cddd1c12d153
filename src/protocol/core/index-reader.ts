// Builds objects from the index that the core writes (see `Tag` and `Member`).
import { type Cursor, readMembers } from "../generated/read-members.ts";
import { Tag } from "../schema/abi.ts";
import type { Core } from "./instance.ts";

const utf8 = new TextDecoder("utf-8", { ignoreBOM: true });

/** The core's constant strings by the word that they start at, which is the same in every instance. */
const constants: (string | undefined)[] = new Array(32_768);

/** Counter and device names recur in every sample, and comparing one is cheaper than decoding it. */
const RECENT_SLOTS = 1024;
const MAX_RECENT_LENGTH = 64;
const recentTexts: string[] = new Array(RECENT_SLOTS).fill("");
const recentLengths = new Uint8Array(RECENT_SLOTS);
const recentWords = new Uint32Array(RECENT_SLOTS * MAX_RECENT_LENGTH / 4);

class IndexCursor implements Cursor {
  readonly words: Uint32Array;
  readonly view: DataView;
  readonly bytes: Uint8Array;
  at: number;
  readonly end: number;
  readonly #start: number;
  /** A copy of all the output, of which each run of bytes is then a view. */
  readonly #copy: ArrayBufferLike | undefined;

  constructor({ exports }: Core, sharesOneCopy: boolean) {
    const { buffer } = exports.memory;
    this.words = new Uint32Array(buffer);
    this.view = new DataView(buffer);
    this.bytes = new Uint8Array(buffer);
    this.#start = exports.output_address();
    this.at = this.#start / 4;
    this.end = this.at + exports.output_length() / 4;
    this.#copy = sharesOneCopy ? buffer.slice(this.#start, this.end * 4) : undefined;
  }

  #bytesAt(start: number, length: number): Uint8Array {
    return this.#copy
      ? new Uint8Array(this.#copy, start - this.#start, length)
      : this.bytes.slice(start, start + length);
  }

  constant(address: number): string {
    let text = constants[address >> 2];
    if (text === undefined) {
      text = String.fromCharCode(...new Uint16Array(this.bytes.buffer, address, this.words[address / 4 - 1] / 2));
      // A text that has been a property's name is compared by its address.
      [text] = Object.keys({ [text]: true });
      constants[address >> 2] = text;
    }
    return text;
  }

  text(start: number, length: number): string {
    const { bytes, words } = this;
    if (length > MAX_RECENT_LENGTH) return utf8.decode(bytes.subarray(start, start + length));
    const first = start >> 2, count = (length + 3) >> 2;
    let hash = length;
    for (let i = 0; i < count; i++) hash = Math.imul(hash ^ words[first + i], 0x9e3779b1);
    const slot = (hash >>> 22) % RECENT_SLOTS, stored = slot * MAX_RECENT_LENGTH / 4;
    let same = recentLengths[slot] === length;
    for (let i = 0; same && i < count; i++) same = recentWords[stored + i] === words[first + i];
    if (same) return recentTexts[slot];
    recentLengths[slot] = length;
    for (let i = 0; i < count; i++) recentWords[stored + i] = words[first + i];
    return recentTexts[slot] = utf8.decode(bytes.subarray(start, start + length));
  }

  run(): Uint8Array {
    const start = (this.at + 2) * 4, length = this.words[this.at + 1];
    this.at += 2 + length / 4;
    return this.bytes.subarray(start, start + length);
  }

  array(): unknown[] {
    const items: unknown[] = [];
    const { words } = this;
    for (let tag = words[this.at]; tag !== Tag.End; tag = words[this.at]) {
      if (tag === Tag.Object) {
        this.at++;
        items.push(readMembers(this));
      } else {
        items.push(this.value());
      }
    }
    this.at++;
    return items;
  }

  value(): unknown {
    const { words, view } = this;
    const tag = words[this.at++];
    const at = this.at;
    switch (tag) {
      case Tag.Object:
        return readMembers(this);
      case Tag.Array:
        return this.array();
      case Tag.Uint:
        return words[this.at++];
      case Tag.Int:
        return words[this.at++] | 0;
      case Tag.Name:
        return this.constant(words[this.at++]);
      case Tag.Text:
      case Tag.Bytes: {
        const start = (at + 1) * 4, length = words[at];
        this.at += 1 + Math.ceil(length / 4);
        return tag === Tag.Text ? this.text(start, length) : this.#bytesAt(start, length);
      }
      case Tag.Uint64:
      case Tag.Int64:
      case Tag.Float:
        this.at += 2;
        if (tag === Tag.Float) return view.getFloat64(at * 4, true);
        return tag === Tag.Uint64 ? view.getBigUint64(at * 4, true) : view.getBigInt64(at * 4, true);
      default:
        return tag === Tag.Null ? null : tag === Tag.True;
    }
  }
}

/**
 * The records in the core's output, as objects that share no memory with it. A run of packet records is the exception:
 * it is as large as the capture, so it is not copied, and is valid only until the core's next step. With
 * `sharesOneCopy` the objects' bytes share one buffer, which is far cheaper than one each.
 */
export function readRecords<Item>(core: Core, sharesOneCopy: boolean = false): Item[] {
  const cursor = new IndexCursor(core, sharesOneCopy);
  const records: Item[] = [];
  while (cursor.at < cursor.end) {
    records.push((cursor.words[cursor.at] === Tag.Bytes ? cursor.run() : cursor.value()) as Item);
  }
  return records;
}
