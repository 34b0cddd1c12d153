// Finds fields and names in the tables that are compiled into the core. Fields are numbered across all layouts.
import { startsWith } from "../bytes";
import { FIELD_NAMES, FIELDS, LAYOUT_STARTS, NAME_STARTS, NAME_VALUES, NAMES, Names } from "../generated/layouts";
import { DESCRIPTOR_SIZE, Field, readField } from "./field";

export const NO_LAYOUT = -1;
export const NO_FIELD = -1;


@inline export function firstField(layout: i32): i32 {
  return LAYOUT_STARTS[layout];
}

/** The number after that of the layout's last field. */
@inline export function endField(layout: i32): i32 {
  return LAYOUT_STARTS[layout + 1];
}


@inline export function fieldAt(index: i32): Field {
  return changetype<Field>(FIELDS + <usize>index * DESCRIPTOR_SIZE);
}


@inline export function fieldName(field: Field): string {
  return FIELD_NAMES[field.nameIndex];
}

/** The number of the field whose name is the ASCII at `name`, or `NO_FIELD`. */
export function findField(layout: i32, name: usize, length: usize): i32 {
  if (layout == NO_LAYOUT) return NO_FIELD;
  for (let i = firstField(layout); i < endField(layout); i++) {
    const candidate = fieldName(fieldAt(i));
    if (<usize>candidate.length == length && startsWith(name, length, candidate)) return i;
  }
  return NO_FIELD;
}

/** Reads the field of this name, or 0 if the layout or the bytes lack it. `name` must be a constant. */
export function readNamed(at: usize, size: usize, layout: i32, name: string): u64 {
  for (let i = firstField(layout); i < endField(layout); i++) {
    const field = fieldAt(i);
    // Equal constants share one address.
    const isMatch = changetype<usize>(fieldName(field)) == changetype<usize>(name);
    if (isMatch && <usize>field.end <= size) return readField(at, field);
  }
  return 0;
}

/** The name of a value, or "". */
export function nameOf(names: Names, value: u32): string {
  for (let i = NAME_STARTS[names]; i < NAME_STARTS[names + 1]; i++) {
    if (NAME_VALUES[i] == value) return NAMES[i];
  }
  return "";
}
