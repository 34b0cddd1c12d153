import { RdmamonError } from "../base/errors.ts";
import { savedTextDecoder } from "../base/text/saved.ts";
import { type Chunks, peek } from "./chunks.ts";
import { describeOtherFormat, isCapture, isGzip, isStraceLog, isZstd } from "./formats.ts";

const HEAD_SIZE = 4096;
/** Files do get compressed twice, but a file can also decompress to itself. */
const MOST_LAYERS = 3;

function isKnown(head: Uint8Array): boolean {
  return isCapture(head) || isGzip(head) || isZstd(head);
}

/** Yields the pcap or pcapng inside a stream, whose format is told by its content. Each converter loads on demand. */
export async function* unwrap(input: Chunks, layer: number = 0): AsyncGenerator<Uint8Array> {
  const { head, chunks, close } = await peek(input, HEAD_SIZE, isKnown);
  try {
    if (isCapture(head)) yield* chunks;
    else if (isGzip(head) && layer < MOST_LAYERS) yield* unwrap((await import("./gzip.ts")).gunzip(chunks), layer + 1);
    else if (isZstd(head) && layer < MOST_LAYERS) yield* unwrap((await import("./zstd.ts")).unzstd(chunks), layer + 1);
    else if (isStraceLog(head)) {
      yield* (await import("./strace.ts")).straceToPcapng(chunks, { decoder: savedTextDecoder(head) });
    } else throw new RdmamonError("not_a_capture", describeOtherFormat(head), { offset: 0 });
  } finally {
    await close();
  }
}
