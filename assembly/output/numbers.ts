import { out, reserve, writeByte, writeChar } from "./buffer";

const ZEROS: u64 = 0x3030303030303030;
const E8: u32 = 100000000;

/** The digits of each number below 10,000. Looking them up takes half as long as a chain of multiplications. */
const FOUR_DIGITS = memory.data(10000 * 4, 16);

function fillFourDigits(): void {
  for (let hundreds: u32 = 0; hundreds < 100; hundreds++) {
    const firstTwo = (hundreds / 10) | ((hundreds % 10) << 8);
    for (let tens: u32 = 0; tens < 10; tens++) {
      const entries = FOUR_DIGITS + (hundreds * 100 + tens * 10) * 4;
      for (let ones: u32 = 0; ones < 10; ones++) store<u32>(entries + ones * 4, firstTwo | (tens << 16) | (ones << 24));
    }
  }
}
fillFourDigits();

/** The eight decimal digits of a value below 10^8, one in each byte, the most significant in the lowest. */
@inline function eightDigits(value: u32): u64 {
  // This is `value / 10000`, in fewer steps than V8 takes for the whole range of a `u32`.
  const high = <u32>((<u64>value * 109951163) >> 40);
  const low = value - high * 10000;
  return (<u64>load<u32>(high << 2, FOUR_DIGITS)) | ((<u64>load<u32>(low << 2, FOUR_DIGITS)) << 32);
}


@inline function storeUpToEightDigits(at: usize, value: u32): usize {
  const digits = eightDigits(value);
  const leadingZeroBits = ctz(digits | ((<u64>1) << 56)) & 56;
  store<u64>(at, (digits | ZEROS) >> leadingZeroBits);
  return at + 8 - <usize>(leadingZeroBits >> 3);
}


@inline function storeEightDigits(at: usize, value: u32): usize {
  store<u64>(at, eightDigits(value) | ZEROS);
  return at + 8;
}

/** Stores a number at `at` and returns its end. It calls nothing, so a loop around it keeps its registers. */
@inline export function storeDecimal32(at: usize, value: u32): usize {
  if (value < E8) return storeUpToEightDigits(at, value);
  return storeEightDigits(storeUpToEightDigits(at, value / E8), value % E8);
}

export function storeDecimal(at: usize, value: u64): usize {
  if (value < E8) return storeUpToEightDigits(at, <u32>value);
  return storeEightDigits(storeDecimal(at, value / E8), <u32>(value % E8));
}

export function writeDecimal(value: u64): void {
  out.cursor = storeDecimal(out.cursor, value);
}

export function writeSignedDecimal(value: i64): void {
  if (value < 0) writeChar("-");
  writeDecimal(value < 0 ? -value : value);
}

/** Writes exactly `width` digits, at most eight. */
export function writePaddedDecimal(value: u32, width: usize): void {
  store<u64>(out.cursor, (eightDigits(value) | ZEROS) >> (<u64>((8 - width) << 3)));
  out.cursor += width;
}

/** Writes at least `width` hexadecimal digits. */
export function writeHex(value: u64, width: i32): void {
  for (let i = max(width, (<i32>(67 - clz(value | 1))) >> 2) - 1; i >= 0; i--) {
    const digit = (<u32>(value >> (<u64>(i << 2)))) & 15;
    writeByte(digit + (digit < 10 ? 48 : 87));
  }
}

export function writeHexBytes(at: usize, size: usize): void {
  reserve(size << 1);
  const alphabet = i8x16(48, 49, 50, 51, 52, 53, 54, 55, 56, 57, 97, 98, 99, 100, 101, 102);
  const target = out.cursor;
  for (let i: usize = 0; i < size; i += 8) {
    const bytes = v128.load8x8_u(at + i);
    const nibbles = v128.or(i16x8.shr_u(bytes, 4), i16x8.shl(v128.and(bytes, i16x8.splat(15)), 8));
    v128.store(target + (i << 1), i8x16.swizzle(alphabet, nibbles));
  }
  out.cursor = target + (size << 1);
}
