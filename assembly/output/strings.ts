// Names come from outside and can be any bytes. Here they become valid UTF-8 that is safe where it is written.
import { out, reserve, writeAscii, writeByte, writeChar } from "./buffer";
import { writeHex } from "./numbers";

export const enum Escaping {
  /** Only bytes that are not UTF-8 change, to the four characters `\xNN`, so that distinct names stay distinct. */
  InvalidBytes,
  Json,
  Terminal,
}

/** The length of the well-formed sequence that starts with a byte above 127, or 0 (Unicode 15, table 3-7). */
function sequenceLength(at: usize, available: usize): usize {
  const first = <u32>load<u8>(at);
  if (first < 0xc2 || first > 0xf4) return 0;
  const length: usize = first < 0xe0 ? 2 : first < 0xf0 ? 3 : 4;
  if (length > available) return 0;
  const second = <u32>load<u8>(at, 1);
  const lowest: u32 = first == 0xe0 ? 0xa0 : first == 0xf0 ? 0x90 : 0x80;
  const highest: u32 = first == 0xed ? 0x9f : first == 0xf4 ? 0x8f : 0xbf;
  if (second < lowest || second > highest) return 0;
  for (let i: usize = 2; i < length; i++) {
    if ((load<u8>(at + i) & 0xc0) != 0x80) return 0;
  }
  return length;
}

/** Names are nearly always ASCII, and are then copied a word at a time. Returns false if it has written nothing. */
@inline function copyIfAscii(at: usize, size: usize): bool {
  if (size < 8) return false;
  const target = out.cursor;
  let allBits = load<u64>(at + size - 8);
  store<u64>(target + size - 8, allBits);
  for (let offset: usize = 0; offset + 8 < size; offset += 8) {
    const word = load<u64>(at + offset);
    store<u64>(target + offset, word);
    allBits |= word;
  }
  if (allBits & 0x8080808080808080) return false;
  out.cursor = target + size;
  return true;
}

function writeControl(code: u32, escaping: Escaping): void {
  if (escaping == Escaping.Json && code >= 8 && code <= 13 && code != 11) {
    writeChar("\\");
    writeByte("btn fr".charCodeAt(code - 8));
  } else {
    writeAscii(escaping == Escaping.Json ? "\\u00" : "\\x");
    writeHex(code, 2);
  }
}

export function writeEscaped(at: usize, size: usize, escaping: Escaping): void {
  reserve(size * 6);
  if (escaping == Escaping.InvalidBytes && copyIfAscii(at, size)) return;
  const end = at + size,
    escapesControls = escaping != Escaping.InvalidBytes;
  while (at < end) {
    const byte = <u32>load<u8>(at);
    if (byte < 0x80) {
      if (escapesControls && (byte < 0x20 || byte == 0x7f)) {
        writeControl(byte, escaping);
      } else {
        if (escaping == Escaping.Json && (byte == 0x22 || byte == 0x5c)) writeChar("\\");
        writeByte(byte);
      }
      at++;
      continue;
    }
    const length = sequenceLength(at, end - at);
    if (length == 0) {
      writeAscii(escaping == Escaping.Json ? "\\\\x" : "\\x");
      writeHex(byte, 2);
      at++;
    } else if (escapesControls && byte == 0xc2 && load<u8>(at, 1) < 0xa0) {
      writeControl(load<u8>(at, 1), escaping);
      at += 2;
    } else {
      for (const stop = at + length; at < stop; at++) writeByte(load<u8>(at));
    }
  }
}
