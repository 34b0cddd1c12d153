// DecompressionStream will not do: it refuses files of several members, and drops its last output on an error.
import { zlibInflate, zlibInflateInit2, zlibInflateReset, ZStream } from "pako";
import type { Chunks } from "./chunks.ts";
import { CompressionError } from "./compression-error.ts";

const GZIP_ONLY = 16 + 15;
/** Pieces start small and double, since often only the start of a file is wanted. */
const FIRST_PIECE_BYTES = 4096, MAX_PIECE_BYTES = 256 * 1024;
const OK = 0, STREAM_END = 1, NO_PROGRESS = -5, SYNC_FLUSH = 2;

/** How growing-gzip.ts ends a file: an empty stored block and an empty final one, before the trailer. */
const PROVISIONAL_ENDING = [0x00, 0x00, 0xff, 0xff, 0x03, 0x00];
const TRAILER_BYTES = 8;
const GZIP_START = [0x1f, 0x8b];

function hasProvisionalEnding(chunk: Uint8Array): boolean {
  const at = chunk.length - TRAILER_BYTES - PROVISIONAL_ENDING.length;
  return PROVISIONAL_ENDING.every((byte, i) => chunk[at + i] === byte);
}

function startsLikeGzip(chunk: Uint8Array): boolean {
  return chunk.subarray(0, GZIP_START.length).every((byte, i) => byte === GZIP_START[i]);
}

export async function* gunzip(chunks: Chunks): AsyncGenerator<Uint8Array> {
  const stream = new ZStream();
  let output = new Uint8Array(FIRST_PIECE_BYTES);
  zlibInflateInit2(stream, GZIP_ONLY);
  let memberEnded = false;
  let mayGrow = false;
  for await (const chunk of chunks) {
    // A recording that is still being written has replaced the ending that was just read. It was whole up to there.
    if (mayGrow && memberEnded && chunk.length > 0 && !startsLikeGzip(chunk)) return;
    mayGrow = hasProvisionalEnding(chunk);
    Object.assign(stream, { input: chunk, next_in: 0, avail_in: chunk.length });
    do {
      if (memberEnded) {
        // Tapes and archives pad a file with zeros.
        for (; stream.avail_in > 0 && chunk[stream.next_in] === 0; stream.avail_in--) stream.next_in++;
        if (stream.avail_in === 0) break;
        zlibInflateReset(stream);
      }
      Object.assign(stream, { output, next_out: 0, avail_out: output.length });
      const status: number = zlibInflate(stream, SYNC_FLUSH);
      if (stream.next_out > 0) yield output.subarray(0, stream.next_out);
      if (status !== OK && status !== STREAM_END && status !== NO_PROGRESS) {
        throw new CompressionError("damaged", `the gzip data is broken (${stream.msg})`);
      }
      memberEnded = status === STREAM_END;
      if (stream.avail_out === 0 && output.length < MAX_PIECE_BYTES) output = new Uint8Array(2 * output.length);
    } while (stream.avail_in > 0 || stream.avail_out === 0);
  }
  if (!memberEnded) throw new CompressionError("truncated", "the gzip data ends early");
}
