// Writes the fields of a layout.
import { big64 } from "../bytes";
import { Format } from "../generated/abi";
import {
  Condition,
  FIELD_CONDITIONS,
  FIELD_ENUMS,
  FIELD_NAMES,
  FIELD_SELECTS,
  FIELD_TYPES,
  FIELD_WIDTHS,
  FieldType,
} from "../generated/mad";
import { BARE, beginArray, endArray, isForPrograms, sink, span } from "../output/structure";
import {
  putBytes,
  putEnum,
  putHex,
  putHexString,
  putIpv4,
  putIpv6,
  putName,
  putUint,
  putUint64,
} from "../output/values";
import { HEADER_SIZE, nameOf } from "./header";
import { fieldEnd, fieldOffset, firstField, largestValue, readField, readNamed } from "./layout";

/** The MAD whose fields are being written. */
export namespace subject {
  export let at: usize = 0;
  export let size: usize = 0;
  export let layout: i32 = 0;
  /** A PerfMgt request or refusal, in which a zero is a blank and not a reading. */
  export let isBlank = false;
  export let lacksAdditionalCounters = false;
}

export function withoutTrailingZeros(at: usize, size: usize): usize {
  while (size > 0 && load<u8>(at + size - 1) == 0) size--;
  return size;
}

function named(name: string): u64 {
  return readNamed(subject.at, subject.size, subject.layout, name);
}

function isZero(field: i32): bool {
  if (FIELD_WIDTHS[field] <= 64) return readField(subject.at, field) == 0;
  return withoutTrailingZeros(subject.at + fieldOffset(field), FIELD_WIDTHS[field] >> 3) == 0;
}


@inline function isCounter(field: i32): bool {
  return FIELD_TYPES[field] == FieldType.Counter;
}

function isShown(field: i32): bool {
  if (fieldEnd(field) > subject.size) return false;
  const condition = FIELD_CONDITIONS[field],
    isLine = sink.format == Format.Line;
  if (condition == Condition.Detail && isLine) return false;
  if (condition == Condition.Additional && subject.lacksAdditionalCounters) return false;
  // The service ID is the second 64-bit word of both kinds of request, and an IP port's starts with 0x0000000001.
  if (condition == Condition.IpService)
    return subject.size >= HEADER_SIZE + 16 && big64(subject.at + HEADER_SIZE + 8) >> 24 == 1;
  return !(condition == Condition.Nonzero || subject.isBlank || (isLine && isCounter(field))) || !isZero(field);
}


@inline function spanField(field: i32): void {
  span(subject.at + fieldOffset(field), fieldEnd(field) - fieldOffset(field));
}

export function putField(mad: usize, field: i32): void {
  const key = FIELD_NAMES[field],
    type = FIELD_TYPES[field],
    width = FIELD_WIDTHS[field],
    at = mad + fieldOffset(field);
  if (type == FieldType.Bytes) return putBytes(key, at, withoutTrailingZeros(at, width >> 3));
  if (type == FieldType.Ip && named("IPVersion") == 4) return putIpv4(key, at + 12);
  if (type == FieldType.Ip || type == FieldType.Gid) return putIpv6(key, at);
  const value = readField(mad, field),
    small = <u32>value;
  if (type == FieldType.Id) putHexString(key, value, 16);
  else if (type == FieldType.Hex) putHex(key, value, false);
  else if (type == FieldType.Mtu) putUint(key, small >= 1 && small <= 5 ? 128 << small : small);
  else if (width > 32) putUint64(key, value);
  else putEnum(key, FIELD_ENUMS[field] < 0 ? "" : nameOf(FIELD_ENUMS[field], small), small);
}

export function putFields(): void {
  for (let field = firstField(subject.layout); field < firstField(subject.layout + 1); field++) {
    if (!isShown(field)) continue;
    spanField(field);
    putField(subject.at, field);
  }
}

function someField(column: StaticArray<u8>, value: i32): bool {
  for (let field = firstField(subject.layout); field < firstField(subject.layout + 1); field++) {
    if (column[field] == value) return true;
  }
  return false;
}

export function hasCounters(): bool {
  return someField(FIELD_TYPES, FieldType.Counter);
}

export function hasAdditionalCounters(): bool {
  return someField(FIELD_CONDITIONS, Condition.Additional);
}

/** Lists the counters whose bit is set in `mask`, which is CounterSelect2 above CounterSelect. */
function putCounterNames(key: string, mask: u64): void {
  if (mask == 0 && !isForPrograms()) return;
  span(subject.at, subject.size);
  beginArray(key);
  for (let field = firstField(subject.layout); field < firstField(subject.layout + 1); field++) {
    if (!isCounter(field) || ((mask >> FIELD_SELECTS[field]) & 1) == 0 || fieldEnd(field) > subject.size) continue;
    spanField(field);
    putName(BARE, FIELD_NAMES[field]);
  }
  endArray();
}

export function putSaturated(): void {
  let mask: u64 = 0;
  for (let field = firstField(subject.layout); field < firstField(subject.layout + 1); field++) {
    if (!isCounter(field) || !isShown(field)) continue;
    if (readField(subject.at, field) == largestValue(field)) mask |= (<u64>1) << FIELD_SELECTS[field];
  }
  putCounterNames("saturated", mask);
}

export function putResets(): void {
  putCounterNames("resets", named("CounterSelect") | (named("CounterSelect2") << 16));
}
