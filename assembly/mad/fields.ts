// Writes the fields of a MAD's attribute, and applies the conditions that are specific to MADs.
import { big64 } from "../bytes";
import { Format } from "../generated/abi";
import { Condition, FieldType } from "../generated/layouts";
import { Field, isZero, largestValue, readField } from "../layout/field";
import { isFieldShown, putField, spanField } from "../layout/print";
import { endField, fieldAt, fieldName, firstField, readNamed } from "../layout/table";
import { BARE, beginArray, endArray, isForPrograms, sink, span } from "../output/structure";
import { putIpv4, putName } from "../output/values";
import { HEADER_SIZE } from "./header";
import { isNoticeCondition, noticeHas } from "./notice";
import { putPathField, putTextField, putWordsField } from "./subnet-values";

/** The MAD whose fields are being written. */
export namespace subject {
  export let at: usize = 0;
  export let size: usize = 0;
  export let layout: i32 = 0;
  /** The MAD is a request or an error reply, so a zero in it is an unset field and not a reading. */
  export let isBlank = false;
  export let lacksAdditionalCounters = false;
}

function named(name: string): u64 {
  return readNamed(subject.at, subject.size, subject.layout, name);
}


@inline function isCounter(field: Field): bool {
  return field.type == FieldType.Counter;
}

/** The service ID is the second 64-bit word of both kinds of request, and an IP port's starts with 0x0000000001. */
function isIpService(): bool {
  return subject.size >= HEADER_SIZE + 16 && big64(subject.at + HEADER_SIZE + 8) >> 24 == 1;
}

function isShown(field: Field): bool {
  if (!isFieldShown(subject.at, subject.size, field)) return false;
  if (field.condition == Condition.Additional && subject.lacksAdditionalCounters) return false;
  if (field.condition == Condition.IpService) return isIpService();
  if (isNoticeCondition(field.condition) && !noticeHas(subject.at, field.condition)) return false;
  const hidesZero = subject.isBlank || (sink.format == Format.Line && isCounter(field));
  return !hidesZero || !isZero(subject.at, field);
}

export function putFields(): void {
  for (let i = firstField(subject.layout); i < endField(subject.layout); i++) {
    const field = fieldAt(i);
    if (!isShown(field)) continue;
    spanField(subject.at, field);
    const isIpv4 = field.type == FieldType.Ip && named("IPVersion") == 4;
    if (isIpv4) span(subject.at + field.offset + 12, 4);
    if (isIpv4) putIpv4(fieldName(field), subject.at + field.offset + 12);
    else if (field.type == FieldType.Text) putTextField(subject.at, field);
    else if (field.type == FieldType.Words) putWordsField(subject.at, field);
    else putField(subject.at, field);
  }
}

export function putRouteFields(layout: i32): void {
  for (let i = firstField(layout); i < endField(layout); i++) {
    const field = fieldAt(i);
    if (!isFieldShown(subject.at, subject.size, field)) continue;
    spanField(subject.at, field);
    if (field.type == FieldType.Path) putPathField(subject.at, field);
    else putField(subject.at, field);
  }
}

export function hasCounters(): bool {
  for (let i = firstField(subject.layout); i < endField(subject.layout); i++) {
    if (isCounter(fieldAt(i))) return true;
  }
  return false;
}

export function hasAdditionalCounters(): bool {
  for (let i = firstField(subject.layout); i < endField(subject.layout); i++) {
    if (fieldAt(i).condition == Condition.Additional) return true;
  }
  return false;
}

/** Lists the counters whose bit is set in `mask`, which is CounterSelect2 above CounterSelect. */
function putCounterNames(key: string, mask: u64): void {
  if (mask == 0 && !isForPrograms()) return;
  // The list is worked out from the counters, and has no bytes of its own.
  span(subject.at, 0);
  beginArray(key);
  for (let i = firstField(subject.layout); i < endField(subject.layout); i++) {
    const field = fieldAt(i);
    if (!isCounter(field) || ((mask >> field.select) & 1) == 0 || <usize>field.end > subject.size) continue;
    spanField(subject.at, field);
    putName(BARE, fieldName(field));
  }
  endArray();
}

export function putSaturated(): void {
  let mask: u64 = 0;
  for (let i = firstField(subject.layout); i < endField(subject.layout); i++) {
    const field = fieldAt(i);
    if (!isCounter(field) || !isShown(field)) continue;
    if (readField(subject.at, field) == largestValue(field)) mask |= (<u64>1) << field.select;
  }
  putCounterNames("saturated", mask);
}

export function putResets(): void {
  putCounterNames("resets", named("CounterSelect") | (named("CounterSelect2") << 16));
}
