// Reads netlink's headers in the byte order of the host that made them.
import { align4, ordered16, ordered32, ordered64 } from "../bytes";
import { fault } from "../output/message";
import { beginObject, endObject, span } from "../output/structure";
import { putBytes, putUint } from "../output/values";

export const MESSAGE_HEADER_SIZE: usize = 16;
export const ATTRIBUTE_HEADER_SIZE: usize = 4;
/** The two bits above it say "nested" and "network byte order", and nldev sets them at will. */
export const ATTRIBUTE_TYPE_MASK: u32 = 0x3fff;

export namespace wire {
  export let bigEndian = false;
}


@inline export function host16(at: usize): u32 {
  return ordered16(at, wire.bigEndian);
}


@inline export function host32(at: usize): u32 {
  return ordered32(at, wire.bigEndian);
}


@inline export function host64(at: usize): u64 {
  return ordered64(at, wire.bigEndian);
}


@inline export function messageType(message: usize): u32 {
  return host16(message + 4);
}


@inline export function messageFlags(message: usize): u32 {
  return host16(message + 6);
}


@inline export function attributeType(attribute: usize): u32 {
  return host16(attribute + 2) & ATTRIBUTE_TYPE_MASK;
}


@inline export function payloadOf(attribute: usize): usize {
  return attribute + ATTRIBUTE_HEADER_SIZE;
}


@inline export function payloadSize(attribute: usize): usize {
  return <usize>host16(attribute) - ATTRIBUTE_HEADER_SIZE;
}


@inline export function endOf(attribute: usize): usize {
  return attribute + <usize>host16(attribute);
}

/** Can pass the end of the list by its padding. */
@inline export function nextAttribute(attribute: usize): usize {
  return attribute + align4(host16(attribute));
}

/** Whether a whole attribute starts at `at`. Only then may the functions above be used on it. */
@inline export function isAttribute(at: usize, end: usize): bool {
  return at + ATTRIBUTE_HEADER_SIZE <= end && <usize>host16(at) >= ATTRIBUTE_HEADER_SIZE && endOf(at) <= end;
}

/** Reports why a walk over a list stopped at `at`, unless that is its end. */
export function checkListEnd(at: usize, end: usize): void {
  if (at >= end) return;
  if (at + ATTRIBUTE_HEADER_SIZE > end) fault("stray_bytes", "too few bytes are left for an attribute", at);
  else if (<usize>host16(at) < ATTRIBUTE_HEADER_SIZE)
    fault("bad_length", "an attribute is shorter than its header", at);
  else fault("bad_length", "an attribute is longer than what holds it", at);
}

/** Writes an attribute by number and bytes. */
export function putRawAttribute(attribute: usize): void {
  span(attribute, host16(attribute));
  beginObject("attribute");
  span(attribute + 2, 2);
  putUint("type", attributeType(attribute));
  span(payloadOf(attribute), payloadSize(attribute));
  putBytes("data", payloadOf(attribute), payloadSize(attribute));
  endObject();
}
