// Follows the framing of a zstd stream (RFC 8878, section 3.1) to learn each frame's window size.
// The library allocates whatever window a frame asks for, and has no option to limit it.

const FRAME_MAGIC = 0xfd2fb528;
const SKIPPABLE_MAGIC = 0x184d2a50;
const SINGLE_SEGMENT_FLAG = 0x20;
const CHECKSUM_FLAG = 0x04;
const RLE_BLOCK = 1;

/** Yields how many bytes to skip, and is then given the next byte. */
type Parser<Result> = Generator<number, Result, number>;

function* readLittleEndian(size: number, skip: number = 0): Parser<number> {
  let value = 0;
  for (let i = 0; i < size; i++) value += (yield i === 0 ? skip : 0) * 256 ** i;
  return value;
}

/** Reads the rest of a frame's header. */
function* readWindowSize(descriptor: number): Parser<number> {
  const isSingleSegment = (descriptor & SINGLE_SEGMENT_FLAG) !== 0;
  const window = yield* readLittleEndian(isSingleSegment ? 0 : 1);
  yield* readLittleEndian([0, 1, 2, 4][descriptor & 3]);
  const contentSize = yield* readLittleEndian([isSingleSegment ? 1 : 0, 2, 4, 8][descriptor >> 6]);
  return isSingleSegment ? contentSize : 2 ** (10 + (window >> 3)) * (1 + (window & 7) / 8);
}

/** Returns the size of the last block, which is still to be skipped. */
function* skipBlocks(): Parser<number> {
  let size = 0;
  while (true) {
    const header = yield* readLittleEndian(3, size);
    size = (header >> 1 & 3) === RLE_BLOCK ? 1 : header >> 3;
    if (header & 1) return size;
  }
}

/** Returns at the first frame whose window is too large. What is not a frame is left for the library to report. */
function* findLargeWindow(maxWindow: number): Parser<void> {
  let skip = 0;
  while (true) {
    const magic = yield* readLittleEndian(4, skip);
    if (magic === FRAME_MAGIC) {
      const descriptor = yield* readLittleEndian(1);
      if ((yield* readWindowSize(descriptor)) > maxWindow) return;
      skip = (yield* skipBlocks()) + (descriptor & CHECKSUM_FLAG ? 4 : 0);
    } else {
      skip = magic >>> 4 === SKIPPABLE_MAGIC >>> 4 ? yield* readLittleEndian(4) : Infinity;
    }
  }
}

export class WindowLimit {
  readonly #parser: Parser<void>;
  #skip = 0;

  constructor(maxWindow: number) {
    this.#parser = findLargeWindow(maxWindow);
    this.#parser.next();
  }

  /** How much of the stream's next chunk may be decompressed: all, or what precedes the end of a refused header. */
  allowedLength(chunk: Uint8Array): number {
    let at = this.#skip;
    while (at < chunk.length) {
      const step = this.#parser.next(chunk[at]);
      if (step.done) return at;
      at += 1 + step.value;
    }
    this.#skip = at - chunk.length;
    return chunk.length;
  }
}
