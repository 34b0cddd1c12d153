import { asBytes } from "../../base/bytes.ts";
import { RdmamonError } from "../../base/errors.ts";
import type { MadMessage } from "../messages.ts";
import { Format, Limit } from "../schema/abi.ts";
import { readRecords } from "./index-reader.ts";
import { type Core, sharedCore } from "./instance.ts";

interface MadExports {
  decode_mad(size: number): number;
  encode_mad(size: number): number;
  encode_failed_field(): number;
}

function decodeInto(mad: Uint8Array, format: number): Core {
  const core = sharedCore<MadExports>();
  core.exports.reset(format, 0);
  if (core.exports.decode_mad(core.setInput(mad.subarray(0, Limit.Chunk))) < 0) {
    throw new RdmamonError("too_large", `A MAD has 256 bytes, and this has ${mad.length}. Pass the MAD alone.`);
  }
  return core;
}

/**
 * Decodes one MAD, from the first byte of its header. Its `frame` is 1, its `time` null, and it has no addresses.
 * One that is short or malformed has `error`; more than 256 bytes throw an `RdmamonError`.
 *
 * @example
 * ```ts
 * const { attribute_name, fields, saturated } = decodeMad(reply);
 * ```
 */
export function decodeMad(mad: Uint8Array | ArrayBuffer): MadMessage {
  return readRecords<MadMessage>(decodeInto(asBytes(mad, "A MAD"), Format.Index))[0];
}

/** Renders one MAD in a text `Format`, as `decode` would. */
export function renderMad(mad: Uint8Array, format: number): string {
  return new TextDecoder().decode(decodeInto(mad, format).output());
}

/** Packs fields, given as names and big-endian values. Returns the MAD, or the `EncodeFault` and the field's index. */
export function packMad(fields: readonly [string, Uint8Array][]): Uint8Array | { fault: number; field: number } {
  const list = fields.flatMap(([name, value]) => {
    const ascii = new TextEncoder().encode(name).subarray(0, 255), bytes = value.subarray(0, 255);
    return [ascii.length, ...ascii, bytes.length, ...bytes];
  });
  const core = sharedCore<MadExports>();
  core.exports.reset(Format.Index, 0);
  const result = core.exports.encode_mad(core.setInput(Uint8Array.from(list)));
  return result < 0 ? { fault: result, field: core.exports.encode_failed_field() } : core.output().slice();
}
