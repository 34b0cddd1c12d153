// Moves the bits of one field. It knows no table: a descriptor can be compiled in, or come from the host.
// Every access is one word of eight bytes, which the slack after the input and the output allows.

/** A field's descriptor, which `describeField` in src/protocol/schema/layout.ts writes. */
@unmanaged
export class Field {
  /** The first byte that the field touches, and the one after the last. */
  offset: u16;
  end: u16;
  width: u16;
  shift: u8;
  isLittleEndian: bool;
  nameIndex: u16;
  /** A member of `Names`, or -1. */
  names: i16;
  type: u8;
  condition: u8;
  select: u16;
}

export const DESCRIPTOR_SIZE: usize = 16;


@inline export function largestValue(field: Field): u64 {
  return u64.MAX_VALUE >> (64 - <u64>field.width);
}


@inline function inFieldOrder(word: u64, field: Field): u64 {
  return field.isLittleEndian ? word : bswap<u64>(word);
}

/** Reads a field of up to 64 bits from the structure at `at`. */
export function readField(at: usize, field: Field): u64 {
  return (inFieldOrder(load<u64>(at + field.offset), field) >> field.shift) & largestValue(field);
}

/** Writes a field of up to 64 bits. `value` must fit. */
export function writeField(at: usize, field: Field, value: u64): void {
  const word = inFieldOrder(load<u64>(at + field.offset), field);
  const otherBits = word & ~(largestValue(field) << field.shift);
  store<u64>(at + field.offset, inFieldOrder(otherBits | (value << field.shift), field));
}

export function withoutTrailingZeros(at: usize, size: usize): usize {
  while (size > 0 && load<u8>(at + size - 1) == 0) size--;
  return size;
}

export function isZero(at: usize, field: Field): bool {
  if (field.width <= 64) return readField(at, field) == 0;
  return withoutTrailingZeros(at + field.offset, field.width >> 3) == 0;
}
