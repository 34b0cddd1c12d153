// The tuned path. Nearly all the bytes of a large capture are "plain" attributes: little-endian unsigned integers of
// the right size, each met once in its list. These loops write runs of them from prepared slots, with their state
// in locals, and stop at anything else for attributes.ts to deal with.
import { Format, Limit, Member, Tag } from "../generated/abi";
import { ATTRIBUTE_COUNT, AttributeType, ENUM_DESCRIPTOR_COUNT, SCOPE_COUNT } from "../generated/netlink";
import { out, reserve, writeAscii, writeChar } from "../output/buffer";
import { storeDecimal } from "../output/numbers";
import { sink } from "../output/structure";
import { descriptorOf, enumName, hasEnum, integerSize, nameOf, typeOf, UNKNOWN } from "./descriptors";
import { ATTRIBUTE_HEADER_SIZE, ATTRIBUTE_TYPE_MASK, wire } from "./wire";

@unmanaged class Slot {
  /** The attribute's first four bytes when it is plain, or a value that no attribute of this type can have. */
  header: u32;
  /** Where the JSON of its enum's first values is, or 0. */
  enumTexts: u32;
  member: u16;
  keySize: u16;
  size: u32;
}

const SLOT_SHIFT: u32 = 6, KEY_OFFSET: usize = 16, KEY_CAPACITY: usize = 48;
const SLOTS = memory.data(<i32>((SCOPE_COUNT * ATTRIBUTE_COUNT) << SLOT_SHIFT) + 16, 16);

/** Each text is 31 bytes and its length. */
const ENUM_TEXT_SHIFT: u32 = 5, ENUM_TEXTS_EACH: u32 = 16;
const ENUM_TEXTS = memory.data(<i32>((SCOPE_COUNT * ENUM_DESCRIPTOR_COUNT * ENUM_TEXTS_EACH) << ENUM_TEXT_SHIFT) + 32, 16);

/** The most JSON that one byte of plain attributes becomes. */
const EXPANSION: usize = 10;

/** For each level and type, the stamp of the list that last had it. */
const STAMPS_SIZE = (Limit.Nesting + 1) * <i32>ATTRIBUTE_COUNT * 4;
const STAMPS = memory.data(STAMPS_SIZE);
let lastStamp: u32 = 0;

@inline export function stampsAt(level: u32): usize {
  return STAMPS + level * ATTRIBUTE_COUNT * 4;
}

/** After 2^32 lists an old stamp can match, which only makes a message take the careful path. */
@inline export function newStamp(): u32 {
  return ++lastStamp;
}

function prepareEnumTexts(descriptor: u32, texts: usize): void {
  for (let value: u32 = 0; value < ENUM_TEXTS_EACH; value++) {
    const name = enumName(descriptor, value), text = texts + (value << ENUM_TEXT_SHIFT);
    out.cursor = text;
    if (name.length == 0) {
      out.cursor = storeDecimal(text, value);
    } else {
      writeChar('"');
      writeAscii(name);
      writeChar('"');
    }
    store<u8>(text, out.cursor - text, 31);
  }
}

/** Fills the slots from the attribute table. It moves the output cursor. */
export function prepareRuns(): void {
  let texts = ENUM_TEXTS;
  for (let i: u32 = 0; i < SCOPE_COUNT * ATTRIBUTE_COUNT; i++) {
    const type = i % ATTRIBUTE_COUNT, descriptor = descriptorOf(type, i / ATTRIBUTE_COUNT);
    const address = SLOTS + (i << SLOT_SHIFT), slot = changetype<Slot>(address);
    const valueType = typeOf(descriptor), name = nameOf(descriptor);
    const isUnsigned = valueType == AttributeType.U8 || valueType == AttributeType.U32 || valueType == AttributeType.U64;
    slot.header = u32.MAX_VALUE;
    if (descriptor == UNKNOWN || !isUnsigned || <usize>name.length + 3 > KEY_CAPACITY) continue;
    slot.size = integerSize(valueType);
    slot.header = (type << 16) | (ATTRIBUTE_HEADER_SIZE + slot.size);
    slot.member = <u16>(Member.Attribute + descriptor);
    slot.keySize = <u16>(name.length + 3);
    out.cursor = address + KEY_OFFSET;
    writeChar('"');
    writeAscii(name);
    writeAscii('":');
    slot.enumTexts = 0;
    if (!hasEnum(descriptor)) continue;
    prepareEnumTexts(descriptor, slot.enumTexts = texts);
    texts += ENUM_TEXTS_EACH << ENUM_TEXT_SHIFT;
  }
}

const enum Mode { Json, Index, Check }

/** Returns the first attribute that is not plain. `mode` is a constant at each call, so each gets its own loop. */
@inline function run(mode: Mode, at: usize, end: usize, scope: u32, stamps: usize, stamp: u32): usize {
  const slots = SLOTS + ((scope * ATTRIBUTE_COUNT) << SLOT_SHIFT);
  let cursor = out.cursor;
  while (at < end) {
    const header = load<u32>(at), type = header >> 16;
    if (type >= ATTRIBUTE_COUNT) break;
    const address = slots + (type << SLOT_SHIFT), slot = changetype<Slot>(address), size = slot.size;
    if (slot.header != header || load<u32>(stamps + (type << 2)) == stamp) break;
    const next = at + (size == 8 ? 12 : 8);
    if (next > end) break;
    const low = size == 1 ? <u32>load<u8>(at, 4) : load<u32>(at, 4);
    if (mode == Mode.Json) {
      v128.store(cursor, v128.load(address, KEY_OFFSET));
      v128.store(cursor, v128.load(address, KEY_OFFSET + 16), 16);
      if (slot.keySize > 32) v128.store(cursor, v128.load(address, KEY_OFFSET + 32), 32);
      let value = cursor + slot.keySize;
      if (slot.enumTexts == 0) {
        value = storeDecimal(value, size == 8 ? load<u64>(at, 4) : <u64>low);
      } else {
        if (low >= ENUM_TEXTS_EACH) break;
        const text = slot.enumTexts + (low << ENUM_TEXT_SHIFT);
        v128.store(value, v128.load(text));
        v128.store(value, v128.load(text, 16), 16);
        value += load<u8>(text, 31);
      }
      store<u8>(value, 0x2c);
      cursor = value + 1;
    } else if (mode == Mode.Index) {
      store<u32>(cursor, slot.member);
      store<u32>(cursor, low, 4);
      store<u32>(cursor, load<u32>(at, 8), 8);
      cursor += next - at;
    }
    store<u32>(stamps + (type << 2), stamp);
    at = next;
  }
  out.cursor = cursor;
  return at;
}

@inline function rowsOf(mode: Mode, at: usize, end: usize, entry: u32, scope: u32, stamps: usize): usize {
  let written: u32 = 0;
  while (at + ATTRIBUTE_HEADER_SIZE < end) {
    const rowEnd = at + <usize>load<u16>(at), start = out.cursor;
    if ((<u32>load<u16>(at, 2) & ATTRIBUTE_TYPE_MASK) != entry || rowEnd <= at + ATTRIBUTE_HEADER_SIZE || rowEnd > end) break;
    if (mode == Mode.Json) store<u8>(out.cursor++, 0x7b);
    if (mode == Mode.Index) store<u32>((out.cursor += 4) - 4, Tag.Object);
    if (run(mode, at + ATTRIBUTE_HEADER_SIZE, rowEnd, scope, stamps, newStamp()) != rowEnd) {
      out.cursor = start;
      break;
    }
    if (mode == Mode.Json) store<u16>(out.cursor++ - 1, 0x2c7d);
    if (mode == Mode.Index) store<u32>((out.cursor += 4) - 4, Member.End);
    written++;
    at = rowEnd;
  }
  rows.written = written;
  return at;
}

export namespace rows {
  /** How many rows the last `putPlainRows` wrote. */
  export let written: u32 = 0;
}

/** Writes plain attributes into the open object, and returns the first that is not. */
export function putPlainRun(at: usize, end: usize, scope: u32, stamps: usize, stamp: u32): usize {
  if (wire.bigEndian || at >= end) return at;
  if (sink.muted) return run(Mode.Check, at, end, scope, stamps, stamp);
  reserve(ATTRIBUTE_COUNT * 128);
  if (sink.format == Format.Json) return run(Mode.Json, at, end, scope, stamps, stamp);
  return sink.format == Format.Index ? run(Mode.Index, at, end, scope, stamps, stamp) : at;
}

/** Writes the rows that hold only plain attributes into the open table, and returns the first that does not. */
export function putPlainRows(at: usize, end: usize, entry: u32, scope: u32, level: u32): usize {
  rows.written = 0;
  if (wire.bigEndian || at >= end) return at;
  const stamps = stampsAt(level);
  if (sink.muted) return rowsOf(Mode.Check, at, end, entry, scope, stamps);
  reserve((end - at) * EXPANSION);
  if (sink.format == Format.Json) return rowsOf(Mode.Json, at, end, entry, scope, stamps);
  return sink.format == Format.Index ? rowsOf(Mode.Index, at, end, entry, scope, stamps) : at;
}
