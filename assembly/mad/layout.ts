// Finds fields in the table and moves their bits. Fields are numbered across all layouts.
import { FIELD_BITS, FIELD_NAMES, FIELD_WIDTHS, LAYOUT_KEYS, LAYOUT_STARTS } from "../generated/mad";
import { attributeOf, classOf } from "./header";

export const HEADER_LAYOUT = 0,
  NO_LAYOUT = -1,
  NO_FIELD = -1;

export function layoutOf(header: usize): i32 {
  const key = (classOf(header) << 16) | attributeOf(header);
  for (let layout = 0; layout < LAYOUT_KEYS.length; layout++) {
    if (LAYOUT_KEYS[layout] == key) return layout;
  }
  return NO_LAYOUT;
}


@inline export function firstField(layout: i32): i32 {
  return LAYOUT_STARTS[layout];
}


@inline export function fieldOffset(field: i32): usize {
  return (<usize>FIELD_BITS[field]) >> 3;
}

/** The offset after the last byte that the field touches. */
export function fieldEnd(field: i32): usize {
  return (<usize>FIELD_BITS[field] + FIELD_WIDTHS[field] + 7) >> 3;
}

export function largestValue(field: i32): u64 {
  return u64.MAX_VALUE >> (64 - <u64>FIELD_WIDTHS[field]);
}

/** The bits between the field's last and the end of that byte. */
@inline function trailingBits(field: i32): u64 {
  return -(<i32>FIELD_BITS[field] + FIELD_WIDTHS[field]) & 7;
}

/** Reads a field of up to 64 bits. None touches more than eight bytes. */
export function readField(mad: usize, field: i32): u64 {
  let bits: u64 = 0;
  for (let i = fieldOffset(field), end = fieldEnd(field); i < end; i++) bits = (bits << 8) | load<u8>(mad + i);
  return (bits >> trailingBits(field)) & largestValue(field);
}

export function writeField(mad: usize, field: i32, value: u64): void {
  let bits = value << trailingBits(field),
    mask = largestValue(field) << trailingBits(field);
  for (let at = mad + fieldEnd(field) - 1; mask != 0; at--, bits >>= 8, mask >>= 8) {
    store<u8>(at, (load<u8>(at) & ~(<u8>mask)) | (<u8>bits));
  }
}

/** Reads the field of this name, or 0 if the layout or the MAD lacks it. Equal constants share one address. */
export function readNamed(mad: usize, size: usize, layout: i32, name: string): u64 {
  for (let field = firstField(layout); field < firstField(layout + 1); field++) {
    if (changetype<usize>(FIELD_NAMES[field]) == changetype<usize>(name) && fieldEnd(field) <= size)
      return readField(mad, field);
  }
  return 0;
}
