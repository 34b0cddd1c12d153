import { isBuffer } from "../base/bytes.ts";
import { RdmamonError } from "../base/errors.ts";

/** A capture's bytes, whole or in pieces of any size. */
export type CaptureInput =
  | Uint8Array
  | ArrayBuffer
  | Blob
  | ReadableStream<Uint8Array>
  | AsyncIterable<Uint8Array>
  | Iterable<Uint8Array>;

/** Each piece is valid only until the next is asked for, so that readers can reuse one buffer. */
export type Chunks = AsyncIterable<Uint8Array>;

function asBytes(value: unknown): Uint8Array {
  if (ArrayBuffer.isView(value)) return new Uint8Array(value.buffer, value.byteOffset, value.byteLength);
  if (isBuffer(value)) return new Uint8Array(value);
  throw new RdmamonError(
    "invalid",
    `A capture must be bytes, a Blob, a ReadableStream or an iterable of bytes, but this has ${typeof value} values.`,
  );
}

// Not every browser can iterate over a stream.
async function* readStream(stream: ReadableStream<Uint8Array>): AsyncGenerator<Uint8Array> {
  const reader = stream.getReader();
  try {
    for (let next = await reader.read(); !next.done; next = await reader.read()) yield asBytes(next.value);
  } finally {
    await reader.cancel().catch(() => {});
  }
}

export async function* toChunks(input: CaptureInput): AsyncGenerator<Uint8Array> {
  if (typeof input !== "object" || input === null || ArrayBuffer.isView(input)) yield asBytes(input);
  else if ("getReader" in input) yield* readStream(input);
  else if ("stream" in input) yield* readStream(input.stream());
  else if (Symbol.asyncIterator in input || Symbol.iterator in input) {
    for await (const chunk of input) yield asBytes(chunk);
  } else yield asBytes(input);
}

export function concat(parts: readonly Uint8Array[]): Uint8Array {
  const whole = new Uint8Array(parts.reduce((sum, part) => sum + part.length, 0));
  parts.reduce((at, part) => (whole.set(part, at), at + part.length), 0);
  return whole;
}

/** Reads until `size` bytes have come, or fewer that are `enough`. Returns them, and the same stream from its start. */
export async function peek(
  chunks: Chunks,
  size: number,
  enough: (head: Uint8Array) => boolean,
): Promise<{ head: Uint8Array; chunks: Chunks; close: () => Promise<unknown> }> {
  const iterator = chunks[Symbol.asyncIterator]();
  let start: Uint8Array = new Uint8Array(0);
  while (start.length < size && !enough(start)) {
    const next = await iterator.next();
    if (next.done) break;
    start = start.length === 0 && next.value.length >= size ? next.value : concat([start, next.value]);
  }
  async function* replay(): AsyncGenerator<Uint8Array> {
    yield start;
    for (let next = await iterator.next(); !next.done; next = await iterator.next()) yield next.value;
  }
  return { head: start.subarray(0, size), chunks: replay(), close: async () => await iterator.return?.() };
}
