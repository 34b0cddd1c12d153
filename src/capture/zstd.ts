import { Decompress, ZstdErrorCode } from "fzstd";
import type { Chunks } from "./chunks.ts";
import { CompressionError } from "./compression-error.ts";
import { WindowLimit } from "./zstd-frames.ts";

/** Four bytes can expand to 128 KiB, and the library returns all its output at once, so it is fed small slices. */
const SLICE_SIZE = 256;
/** The zstd tool's own default limit. The library moves its whole window for every block. */
const MAX_WINDOW = 128 * 1024 * 1024;

function explain(error: unknown): CompressionError {
  return (error as { code?: number }).code === ZstdErrorCode.UnexpectedEOF
    ? new CompressionError("truncated", "the zstd data ends early")
    : new CompressionError("damaged", `the zstd data is broken (${(error as Error).message})`);
}

export async function* unzstd(chunks: Chunks): AsyncGenerator<Uint8Array> {
  const blocks: Uint8Array[] = [];
  const decompressor = new Decompress((block) => blocks.push(block));
  const windowLimit = new WindowLimit(MAX_WINDOW);
  function* push(slice: Uint8Array, isLast: boolean): Generator<Uint8Array> {
    let failure: CompressionError | undefined;
    try {
      decompressor.push(slice, isLast);
    } catch (error) {
      failure = explain(error);
    }
    yield* blocks.splice(0);
    if (failure) throw failure;
  }
  for await (const chunk of chunks) {
    // The library keeps what it is given, and the chunk's buffer may be reused.
    const copy = new Uint8Array(chunk.subarray(0, windowLimit.allowedLength(chunk)));
    for (let at = 0; at < copy.length; at += SLICE_SIZE) {
      for (const block of push(copy.subarray(at, at + SLICE_SIZE), false)) yield block;
    }
    if (copy.length < chunk.length) {
      throw new CompressionError("too_large", "the zstd data needs a window over 128 MiB");
    }
  }
  yield* push(new Uint8Array(0), true);
}
