/** For text that people save: UTF-8, or the UTF-16 that Windows writes with a byte order mark. It drops the mark. */
export function savedTextDecoder([first, second]: Uint8Array): TextDecoder {
  const mark = first << 8 | second;
  return new TextDecoder(mark === 0xfffe ? "utf-16le" : mark === 0xfeff ? "utf-16be" : "utf-8");
}
