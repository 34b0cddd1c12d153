import { Format, Limit } from "../schema/abi.ts";
import { sharedCore } from "./instance.ts";

/** Reads a name from outside as the decoder does: UTF-8, with each invalid byte as the four characters `\xNN`. */
export function decodeText(bytes: Uint8Array): string {
  const core = sharedCore();
  core.exports.reset(Format.Index, 0);
  core.exports.decode_text(core.setInput(bytes.subarray(0, Limit.Record)));
  return new TextDecoder("utf-8", { ignoreBOM: true }).decode(core.output());
}
