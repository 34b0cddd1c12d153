import { RdmamonError } from "../base/errors.ts";
import { type Chunks, peek } from "./chunks.ts";
import { describeOtherFormat, isCapture, isGzip, isZstd } from "./formats.ts";

const HEAD_SIZE = 4096;
/** Files do get compressed twice, but a file can also decompress to itself. */
const MAX_COMPRESSION_LAYERS = 3;

function isKnown(head: Uint8Array): boolean {
  return isCapture(head) || isGzip(head) || isZstd(head);
}

/** A strace log is the only text that counts as a capture. */
async function* convertText(head: Uint8Array, chunks: Chunks): AsyncGenerator<Uint8Array> {
  const { isStraceLog } = await import("./strace-calls.ts");
  if (!isStraceLog(head)) throw new RdmamonError("not_a_capture", describeOtherFormat(head), { offset: 0 });
  const { savedTextDecoder } = await import("../base/text/saved.ts");
  const { straceToPcapng } = await import("./strace.ts");
  yield* straceToPcapng(chunks, { decoder: savedTextDecoder(head) });
}

/** Yields the pcap or pcapng inside a stream, whose format is told by its content. Each converter loads on demand. */
export async function* unwrap(input: Chunks, layer: number = 0): AsyncGenerator<Uint8Array> {
  const { head, chunks, close } = await peek(input, HEAD_SIZE, isKnown);
  const mayDecompress = layer < MAX_COMPRESSION_LAYERS;
  try {
    if (isCapture(head)) yield* chunks;
    else if (mayDecompress && isGzip(head)) yield* unwrap((await import("./gzip.ts")).gunzip(chunks), layer + 1);
    else if (mayDecompress && isZstd(head)) yield* unwrap((await import("./zstd.ts")).unzstd(chunks), layer + 1);
    else yield* convertText(head, chunks);
  } finally {
    await close();
  }
}
