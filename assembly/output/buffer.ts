import { growTo, outputStart } from "../memory";

export namespace out {
  export let cursor: usize = 0;
  export let limit: usize = 0;
}

// Every reservation leaves room for one key, its indentation and one fixed-size value besides.
const HEADROOM: usize = 1024;

export function clearOutput(): void {
  out.cursor = outputStart();
  reserve(0);
}


@inline export function outputLength(): usize {
  return out.cursor - outputStart();
}


@inline export function reserve(size: usize): void {
  const needed = out.cursor + size + HEADROOM;
  if (needed > out.limit) out.limit = growTo(needed);
}


@inline export function writeByte(value: u32): void {
  store<u8>(out.cursor++, value);
}

/** `charCodeAt` would be a call, with a check of the index. */
@inline export function writeChar(character: string): void {
  writeByte(load<u8>(changetype<usize>(character)));
}

/** Writes a constant of two ASCII characters, without the call and the loop of `writeAscii`. */
@inline export function writePair(pair: string): void {
  const wide = load<u32>(changetype<usize>(pair));
  store<u16>(out.cursor, wide | (wide >> 8));
  out.cursor += 2;
}


@inline export function writeWord(value: u32): void {
  store<u32>(out.cursor, value);
  out.cursor += 4;
}

/** Writes a constant, which must be ASCII. */
export function writeAscii(text: string): void {
  const length = <usize>text.length,
    source = changetype<usize>(text),
    target = out.cursor;
  for (let i: usize = 0; i < length; i += 8) {
    const wide = v128.load(source + (i << 1));
    v128.store(target + i, i8x16.narrow_i16x8_u(wide, wide));
  }
  out.cursor = target + length;
}

export function writeRaw(at: usize, size: usize): void {
  reserve(size);
  memory.copy(out.cursor, at, size);
  out.cursor += size;
}
