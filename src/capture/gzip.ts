// DecompressionStream will not do: it refuses files of several members, and drops its last output on an error.
import { zlibInflate, zlibInflateInit2, zlibInflateReset, ZStream } from "pako";
import type { Chunks } from "./chunks.ts";
import { CompressionError } from "./compression-error.ts";

const GZIP_ONLY = 16 + 15;
const OK = 0, STREAM_END = 1, NO_PROGRESS = -5, SYNC_FLUSH = 2;

export async function* gunzip(chunks: Chunks): AsyncGenerator<Uint8Array> {
  const stream = new ZStream(), output = new Uint8Array(256 * 1024);
  zlibInflateInit2(stream, GZIP_ONLY);
  let memberEnded = false;
  for await (const chunk of chunks) {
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
    } while (stream.avail_in > 0 || stream.avail_out === 0);
  }
  if (!memberEnded) throw new CompressionError("truncated", "the gzip data ends early");
}
