// Writes the fields of a compiled layout to the output.
import { Format } from "../generated/abi";
import { Condition, FieldType } from "../generated/layouts";
import { sink, span } from "../output/structure";
import { putBytes, putEnum, putHex, putHexString, putIpv6, putUint, putUint64 } from "../output/values";
import { Field, isZero, readField, withoutTrailingZeros } from "./field";
import { endField, fieldAt, fieldName, firstField, nameOf } from "./table";

/** Marks the field's bytes as those of the next member. */
@inline export function spanField(at: usize, field: Field): void {
  span(at + field.offset, <usize>field.end - field.offset);
}

/** Whether the bytes hold the field and the common conditions show it. A table's own conditions are its protocol's job. */
@inline export function isFieldShown(at: usize, size: usize, field: Field): bool {
  if (<usize>field.end > size) return false;
  if (field.condition == Condition.Detail) return sink.format != Format.Line;
  return field.condition != Condition.Nonzero || !isZero(at, field);
}

export function putField(at: usize, field: Field): void {
  const key = fieldName(field);
  const type = field.type;
  const start = at + field.offset;
  if (type == FieldType.Bytes) return putBytes(key, start, withoutTrailingZeros(start, field.width >> 3));
  if (type == FieldType.Ip || type == FieldType.Gid) return putIpv6(key, start);
  const value = readField(at, field);
  const low = <u32>value;
  if (type == FieldType.Id) putHexString(key, value, 16);
  else if (type == FieldType.Hex) putHex(key, value, field.width > 32);
  else if (type == FieldType.Mtu) putUint(key, low >= 1 && low <= 5 ? 128 << low : low);
  else if (field.width > 32) putUint64(key, value);
  else putEnum(key, field.names < 0 ? "" : nameOf(field.names, low), low);
}

/** Writes the fields that are shown, in the table's order. */
export function putLayout(at: usize, size: usize, layout: i32): void {
  for (let i = firstField(layout); i < endField(layout); i++) {
    const field = fieldAt(i);
    if (!isFieldShown(at, size, field)) continue;
    spanField(at, field);
    putField(at, field);
  }
}
