// Builds a MAD from a list of fields. Each is a length byte and its name, then a length byte and its big-endian value.
import { startsWith } from "../bytes";
import { EncodeFault } from "../generated/abi";
import { FIELD_NAMES, FIELD_WIDTHS, MAD_SIZE } from "../generated/mad";
import { outputStart } from "../memory";
import { clearOutput, out } from "../output/buffer";
import {
  fieldOffset,
  firstField,
  HEADER_LAYOUT,
  largestValue,
  layoutOf,
  NO_FIELD,
  NO_LAYOUT,
  writeField,
} from "./layout";

let failedField: u32 = 0;

/** The place in its list of the field at which the last encoding failed. */
export function encodeFailedField(): u32 {
  return failedField;
}

function findField(layout: i32, name: usize, length: usize): i32 {
  if (layout == NO_LAYOUT) return NO_FIELD;
  for (let field = firstField(layout); field < firstField(layout + 1); field++) {
    if (<usize>FIELD_NAMES[field].length == length && startsWith(name, length, FIELD_NAMES[field])) return field;
  }
  return NO_FIELD;
}

function setField(mad: usize, field: i32, value: usize, size: usize): i32 {
  const width = <usize>FIELD_WIDTHS[field];
  if (size > max<usize>(8, width >> 3)) return EncodeFault.TooLong;
  if (width > 64) {
    memory.copy(mad + fieldOffset(field), value, size);
    return 0;
  }
  let number: u64 = 0;
  for (let i: usize = 0; i < size; i++) number = (number << 8) | load<u8>(value + i);
  if (number > largestValue(field)) return EncodeFault.OutOfRange;
  writeField(mad, field, number);
  return 0;
}

/** `class` and `attribute` must come before the attribute's fields. Returns the MAD's length or an `EncodeFault`. */
export function encodeMad(at: usize, size: usize): i32 {
  const mad = outputStart();
  clearOutput();
  memory.fill(mad, 0, MAD_SIZE);
  failedField = 0;
  for (const end = at + size; at < end; failedField++) {
    const name = at + 1,
      nameLength = <usize>load<u8>(at),
      value = name + nameLength + 1;
    if (value > end) return EncodeFault.BadStep;
    at = value + load<u8>(value - 1);
    let field = findField(HEADER_LAYOUT, name, nameLength);
    if (field == NO_FIELD) field = findField(layoutOf(mad), name, nameLength);
    if (at > end || field == NO_FIELD) return EncodeFault.BadStep;
    const status = setField(mad, field, value, at - value);
    if (status < 0) return status;
  }
  out.cursor = mad + MAD_SIZE;
  return <i32>MAD_SIZE;
}
