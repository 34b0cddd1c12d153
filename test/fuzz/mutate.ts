import { join, utf8 } from "../support/wire.ts";

const EDGES = [0, 1, 3, 4, 5, 8, 12, 15, 16, 17, 20, 32, 0x7f, 0x80, 0xff, 0x100, 0x7fff, 0x8000, 0xfffc, 0xffff];
const WIDE_EDGES = [...EDGES, 0x10000, 0x1000000, 0x1000001, 0x7fffffff, 0x80000000, 0xfffffff0, 0xffffffff];
const WORDS = [
  "",
  "0",
  "-1",
  "1e999",
  "0.0000001",
  "4294967296",
  "18446744073709551615",
  "18446744073709551616",
  "9".repeat(400),
  "0x",
  "NaN",
  "null",
  "true",
  "[]",
  "{}",
  '""',
  '"x"',
  "__proto__",
  "constructor",
  "\r\n",
  "\n",
  "\0",
  "\x1b[2J",
  "\ufeff",
  "😀",
  "\\",
  '"',
  "'",
  "#",
  ",",
  "-",
  "/",
  ":",
  "=",
  "%",
  "(",
  " ".repeat(300),
].map(utf8);

const isWordByte = (byte) => /[\w.]/.test(String.fromCharCode(byte));

function overwrite(bytes, random, size) {
  if (bytes.length < size) return;
  const view = new DataView(bytes.buffer, bytes.byteOffset), at = random.below(bytes.length - size + 1) & -size;
  const little = random.chance(0.8), nudge = random.below(17) - 8;
  if (size === 2) {
    view.setUint16(at, random.chance(0.5) ? random.pick(EDGES) : view.getUint16(at, little) + nudge, little);
  } else view.setUint32(at, random.chance(0.5) ? random.pick(WIDE_EDGES) : view.getUint32(at, little) + nudge, little);
}

function replaceWord(bytes, random, at, other) {
  const around = (text, middle) => {
    let start = middle, end = middle;
    while (start > 0 && isWordByte(text[start - 1])) start--;
    while (end < text.length && isWordByte(text[end])) end++;
    return [start, end];
  };
  const [start, end] = around(bytes, at);
  const word = random.chance(0.5)
    ? random.pick(WORDS)
    : other.subarray(...around(other, random.below(other.length + 1)));
  return join(bytes.subarray(0, start), word, bytes.subarray(end));
}

/** A copy with a few changes of the kinds that break parsers. `other` gives it pieces to splice in. */
export function mutate(seed, other, random, isText = false) {
  let bytes = seed.slice();
  for (let left = 1 + random.below(random.chance(0.2) ? 12 : 3); left > 0; left--) {
    const at = random.below(bytes.length + 1), length = random.below(64), from = random.below(other.length + 1);
    const kind = isText && random.chance(0.6) ? "word" : random.below(12);
    if (kind === "word") bytes = replaceWord(bytes, random, at, other);
    else if (kind < 2) bytes[at] ^= 1 << random.below(8);
    else if (kind < 4) bytes[at] = random.below(256);
    else if (kind < 7) overwrite(bytes, random, 2);
    else if (kind < 8) overwrite(bytes, random, 4);
    else if (kind < 9) {
      bytes.set(other.subarray(from & ~3, from + length).subarray(0, bytes.length - (at & ~3)), at & ~3);
    } else if (kind < 10) bytes = join(bytes.subarray(0, at), other.subarray(from, from + length), bytes.subarray(at));
    else bytes = join(bytes.subarray(0, at), bytes.subarray(kind < 11 ? at + length : bytes.length));
  }
  return bytes;
}
