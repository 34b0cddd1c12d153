// Text as people save it: UTF-8, or the UTF-16 that Windows writes with a byte order mark. The mark is dropped.
// The library takes as long to load as a small capture takes to decode, so import this only where text is read.
import { getBOMEncoding, legacyHookDecode } from "@exodus/bytes/encoding-browser.js";

/** A whole file, by WHATWG's "decode". */
export function decodeSavedText(bytes: Uint8Array): string {
  return legacyHookDecode(bytes, "utf-8");
}

/** A decoder for a stream that starts with `head`. */
export function savedTextDecoder(head: Uint8Array): TextDecoder {
  return new TextDecoder(getBOMEncoding(head) ?? "utf-8");
}
