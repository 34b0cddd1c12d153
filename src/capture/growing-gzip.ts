// Compresses a stream piece by piece, so that it can be ended after any piece and still go on.
import { Z_SYNC_FLUSH, zlibDeflate, zlibDeflateInit2, ZStream } from "pako";
import { concat } from "./chunks.ts";

const BEST_COMPRESSION = 9;
const DEFLATED = 8;
const GZIP_WITH_LARGEST_WINDOW = 16 + 15;
const MAX_MEMORY_LEVEL = 9;
const DEFAULT_STRATEGY = 0;
/** RFC 1951: a final block with fixed codes and no data. */
const EMPTY_FINAL_BLOCK = [0x03, 0x00];

export class GrowingGzip {
  readonly #stream = new ZStream();
  readonly #output = new Uint8Array(64 * 1024);

  constructor() {
    zlibDeflateInit2(
      this.#stream,
      BEST_COMPRESSION,
      DEFLATED,
      GZIP_WITH_LARGEST_WINDOW,
      MAX_MEMORY_LEVEL,
      DEFAULT_STRATEGY,
    );
  }

  /** All the pieces so far, followed by this `ending`, are a gzip file. */
  add(bytes: Uint8Array): { piece: Uint8Array; ending: Uint8Array } {
    const stream = this.#stream;
    const parts: Uint8Array[] = [];
    Object.assign(stream, { input: bytes, next_in: 0, avail_in: bytes.length });
    do {
      Object.assign(stream, { output: this.#output, next_out: 0, avail_out: this.#output.length });
      zlibDeflate(stream, Z_SYNC_FLUSH);
      parts.push(this.#output.slice(0, stream.next_out));
    } while (stream.avail_out === 0);
    return { piece: concat(parts), ending: this.#ending() };
  }

  /** The last block, then RFC 1952's trailer: the CRC-32, which zlib keeps in `adler`, and the size modulo 2^32. */
  #ending(): Uint8Array {
    const ending = new Uint8Array(EMPTY_FINAL_BLOCK.length + 8);
    const trailer = new DataView(ending.buffer, EMPTY_FINAL_BLOCK.length);
    ending.set(EMPTY_FINAL_BLOCK);
    trailer.setUint32(0, this.#stream.adler, true);
    trailer.setUint32(4, this.#stream.total_in, true);
    return ending;
  }
}
