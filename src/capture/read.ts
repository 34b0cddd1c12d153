import { CaptureDecoder } from "../protocol/core/capture-decoder.ts";
import type { Message } from "../protocol/messages.ts";
import { Format, IndexFlag } from "../protocol/schema/abi.ts";
import { type CaptureInput, toChunks } from "./chunks.ts";
import { CompressionError } from "./compression-error.ts";
import { unwrap } from "./unwrap.ts";

/** Runs a capture through a decoder, and yields what `take` makes of each batch of its output. */
export async function* readCapture<Batch>(
  input: CaptureInput,
  decoder: CaptureDecoder,
  take: (decoder: CaptureDecoder) => Batch,
  batchBytes?: number,
): AsyncGenerator<Batch, void, void> {
  try {
    for await (const chunk of unwrap(toChunks(input))) {
      for (const _ of decoder.feed(chunk, batchBytes)) yield take(decoder);
    }
  } catch (error) {
    throw error instanceof CompressionError ? decoder.failure(error.code, error.message) : error;
  }
  decoder.finish();
}

/** What a recording holds beside netlink: UTF-8 JSON that starts with `{"rdmamon":`. */
export interface NoteRecord {
  protocol: "note";
  frame: number;
  time: string | null;
  json: Uint8Array;
}

/** A replay keeps each batch until it has played it, and a small one stays in the processor's cache till then. */
const REPLAY_BATCH_BYTES = 32 * 1024;

/** The messages and notes of a capture, in batches. */
export async function* readRecordBatches(input: CaptureInput): AsyncGenerator<(Message | NoteRecord)[], void, void> {
  const decoder = new CaptureDecoder(Format.Index, IndexFlag.WithNotes);
  try {
    yield* readCapture(input, decoder, () => decoder.records<Message | NoteRecord>(true), REPLAY_BATCH_BYTES);
  } finally {
    decoder.release();
  }
}

export interface DecodeOptions {
  /** Give each message its `bytes`. */
  bytes?: boolean;
}

/**
 * Decodes every netlink message and MAD in a pcap or pcapng, which may be compressed with gzip or zstd.
 * Memory does not grow with the capture. A malformed message has `error`, and decoding goes on. Damage to the file
 * throws an `RdmamonError` with its frame and offset, after all the messages before it.
 *
 * @example
 * ```ts
 * for await (const message of decodeCapture(file)) {
 *   if (message.protocol === "nldev") console.log(message.command, message.attributes.dev_name);
 * }
 * ```
 */
export async function* decodeCapture(
  input: CaptureInput,
  options: DecodeOptions = {},
): AsyncGenerator<Message, void, void> {
  const decoder = new CaptureDecoder(Format.Index, options.bytes ? IndexFlag.WithBytes : 0);
  for await (const batch of readCapture(input, decoder, () => decoder.records<Message>())) {
    for (const message of batch) yield message;
  }
}
