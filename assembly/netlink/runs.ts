// The tuned path. Nearly all the bytes of a large capture are "plain" attributes: little-endian unsigned integers of
// the right size, each met once in its list. These loops write runs of them from prepared slots, with their state
// in locals, and stop at anything else for attributes.ts to deal with. Only nldev's sets have slots.
// Rows that are much alike skip even these loops: see template.ts.
import { align4 } from "../bytes";
import { Format, Limit, Member, Tag } from "../generated/abi";
import { ATTRIBUTE_COUNT, AttributeType, Trait, TUNED_DESCRIPTOR_COUNT, TUNED_SET_COUNT } from "../generated/netlink";
import { out, reserve, writeAscii, writeChar } from "../output/buffer";
import { storeDecimal, storeDecimal32, writeDecimal } from "../output/numbers";
import { sink } from "../output/structure";
import { descriptorOf, enumName, hasEnum, hasTrait, integerSize, nameOf, typeOf } from "./descriptors";
import { unpackNames } from "./names";
import { addVariable, MAX_TEMPLATE_SIZE, putMatchingRows, setTemplate, skipMatchingRows } from "./template";
import { ATTRIBUTE_HEADER_SIZE, ATTRIBUTE_TYPE_MASK, wire } from "./wire";

// deno-lint-ignore no-unused-vars -- The linter misses that it is used as a type.
@unmanaged class Slot {
  /** The attribute's first four bytes when it is plain, or a value that no attribute of this type can have. */
  header: u32;
  /** The bits of the payload's word that are its value, or 0 if it has 64 bits. */
  mask: u32;
  /** Where the finished JSON, key and comma included, of its smallest values is. */
  texts: u32;
  member: u16;
  keySize: u8;
  hasEnum: bool;
}

const COMMA: u8 = 0x2c;
const CLOSING_BRACE: u8 = 0x7d;
const SLOT_SHIFT: u32 = 6,
  KEY_OFFSET: usize = 16;
const SLOTS = memory.data(<i32>((TUNED_SET_COUNT * ATTRIBUTE_COUNT) << SLOT_SHIFT) + 16, 64);

/** Each text is followed by its length. */
const TEXT_SHIFT: u32 = 6,
  TEXT_CAPACITY: usize = 48,
  TEXTS_PER_ATTRIBUTE: u32 = 8;
const TEXTS = memory.data(<i32>((TUNED_DESCRIPTOR_COUNT * TEXTS_PER_ATTRIBUTE) << TEXT_SHIFT) + 128, 64);

/** The most bytes of JSON that one byte of plain attributes can become. */
const MAX_JSON_EXPANSION: usize = 10;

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

function writeKey(descriptor: u32): void {
  writeChar('"');
  writeAscii(nameOf(descriptor));
  writeAscii('":');
}

/** Returns false if a text is too long for its place. */
function prepareTexts(descriptor: u32, texts: usize): bool {
  for (let value: u32 = 0; value < TEXTS_PER_ATTRIBUTE; value++) {
    const name = enumName(descriptor, value),
      text = texts + (value << TEXT_SHIFT);
    if (<usize>(nameOf(descriptor).length + name.length + 6) > TEXT_CAPACITY) return false;
    out.cursor = text;
    writeKey(descriptor);
    if (name.length == 0) {
      writeDecimal(value);
    } else {
      writeChar('"');
      writeAscii(name);
      writeChar('"');
    }
    writeChar(",");
    store<u8>(text, out.cursor - text, TEXT_CAPACITY);
  }
  return true;
}

function prepareSlot(slot: Slot, type: u32, descriptor: u32): void {
  const valueType = typeOf(descriptor),
    size = integerSize(valueType);
  slot.header = u32.MAX_VALUE;
  if (size == 0 || valueType == AttributeType.S32 || valueType == AttributeType.S64) return;
  if (hasTrait(descriptor, Trait.BigEndian | Trait.Flags | Trait.Repeated | Trait.Selected)) return;
  slot.texts = TEXTS + ((descriptor * TEXTS_PER_ATTRIBUTE) << TEXT_SHIFT);
  if (
    load<u8>(slot.texts, ((TEXTS_PER_ATTRIBUTE - 1) << TEXT_SHIFT) + TEXT_CAPACITY) == 0 &&
    !prepareTexts(descriptor, slot.texts)
  )
    return;
  slot.header = (type << 16) | (ATTRIBUTE_HEADER_SIZE + size);
  slot.mask = size == 8 ? 0 : u32.MAX_VALUE >> (32 - 8 * <u32>size);
  slot.member = <u16>(Member.Attribute + descriptor);
  slot.keySize = <u8>(nameOf(descriptor).length + 3);
  slot.hasEnum = hasEnum(descriptor);
  out.cursor = changetype<usize>(slot) + KEY_OFFSET;
  writeKey(descriptor);
}

/** Fills the slots from the attribute table. It moves the output cursor. */
export function prepareRuns(): void {
  unpackNames();
  for (let i: u32 = 0; i < TUNED_SET_COUNT * ATTRIBUTE_COUNT; i++) {
    const type = i % ATTRIBUTE_COUNT;
    prepareSlot(changetype<Slot>(SLOTS + (i << SLOT_SHIFT)), type, descriptorOf(type, i / ATTRIBUTE_COUNT));
  }
}

const enum Mode {
  Json,
  Index,
  Check,
}

/** Returns where the value goes. */
@inline function storeKey(cursor: usize, slot: Slot): usize {
  const address = changetype<usize>(slot);
  v128.store(cursor, v128.load(address, KEY_OFFSET));
  if (slot.keySize > 16) {
    v128.store(cursor, v128.load(address, KEY_OFFSET + 16), 16);
    v128.store(cursor, v128.load(address, KEY_OFFSET + 32), 32);
  }
  return cursor + slot.keySize;
}

/** Returns the first attribute that is not plain. `mode` is a constant at each call, so each gets its own loop. */
@inline function run(mode: Mode, at: usize, end: usize, set: u32, stamps: usize, stamp: u32): usize {
  const slots = SLOTS + ((set * ATTRIBUTE_COUNT) << SLOT_SHIFT);
  let cursor = out.cursor;
  while (at + 8 <= end) {
    const header = load<u32>(at),
      type = header >> 16;
    if (type >= ATTRIBUTE_COUNT) break;
    const slot = changetype<Slot>(slots + (type << SLOT_SHIFT));
    if (slot.header != header || load<u32>(stamps + (type << 2)) == stamp) break;
    // Each branch steps by a constant, so that the processor can run ahead without waiting for a length.
    if (slot.mask == 0) {
      if (at + 12 > end) break;
      if (mode == Mode.Json) {
        cursor = storeDecimal(storeKey(cursor, slot), load<u64>(at, 4));
        store<u8>(cursor++, COMMA);
      } else if (mode == Mode.Index) {
        store<u32>(cursor, slot.member);
        store<u64>(cursor, load<u64>(at, 4), 4);
        cursor += 12;
      }
      at += 12;
    } else {
      const value = load<u32>(at, 4) & slot.mask;
      if (mode == Mode.Index) {
        store<u32>(cursor, slot.member);
        store<u32>(cursor, value, 4);
        cursor += 8;
      } else if (mode == Mode.Json && value < TEXTS_PER_ATTRIBUTE) {
        const text = slot.texts + (value << TEXT_SHIFT);
        v128.store(cursor, v128.load(text));
        v128.store(cursor, v128.load(text, 16), 16);
        v128.store(cursor, v128.load(text, 32), 32);
        cursor += load<u8>(text, TEXT_CAPACITY);
      } else if (mode == Mode.Json) {
        if (slot.hasEnum) break;
        cursor = storeDecimal32(storeKey(cursor, slot), value);
        store<u8>(cursor++, COMMA);
      }
      at += 8;
    }
    store<u32>(stamps + (type << 2), stamp);
  }
  out.cursor = cursor;
  return at;
}

/** A plain value is a number or an enum's name, so it holds no comma or brace, and one of them follows it. */
function endOfValue(json: usize): usize {
  while (load<u8>(json) != COMMA && load<u8>(json) != CLOSING_BRACE) json++;
  return json;
}

/** Makes a template of a plain row. Its JSON runs from `json` to the cursor, unless the table is muted. */
function learnTemplate(row: usize, end: usize, set: u32, json: usize): void {
  setTemplate(row, end - row, json, out.cursor - json);
  let text = json + 1;
  for (let at = row + ATTRIBUTE_HEADER_SIZE; at < end; at += align4(load<u16>(at))) {
    const slot = changetype<Slot>(SLOTS + ((set * ATTRIBUTE_COUNT + load<u16>(at, 2)) << SLOT_SHIFT));
    const value = text + slot.keySize;
    if (!sink.muted) text = endOfValue(value);
    // A muted table shows no values, so any of them may vary.
    const mayVary = sink.muted > 0 || (slot.mask == u32.MAX_VALUE && !slot.hasEnum);
    if (mayVary) addVariable(at + ATTRIBUTE_HEADER_SIZE - row, value, text);
    text++;
  }
}


@inline function rowsOf(mode: Mode, at: usize, end: usize, entry: u32, set: u32, stamps: usize): usize {
  let written: u32 = 0;
  let walked: u32 = 0;
  let templateSize: usize = 0;
  while (at + ATTRIBUTE_HEADER_SIZE < end) {
    const rowEnd = at + <usize>load<u16>(at),
      start = out.cursor;
    if (
      ((<u32>load<u16>(at, 2)) & ATTRIBUTE_TYPE_MASK) != entry ||
      rowEnd <= at + ATTRIBUTE_HEADER_SIZE ||
      rowEnd > end
    )
      break;
    if (mode == Mode.Json) store<u8>(out.cursor++, 0x7b);
    if (mode == Mode.Index) store<u32>((out.cursor += 4) - 4, Tag.Object);
    if (run(mode, at + ATTRIBUTE_HEADER_SIZE, rowEnd, set, stamps, newStamp()) != rowEnd) {
      out.cursor = start;
      break;
    }
    if (mode == Mode.Json) store<u16>(out.cursor++ - 1, 0x2c7d);
    if (mode == Mode.Index) store<u32>((out.cursor += 4) - 4, Member.End);
    written++;
    walked++;
    const row = at;
    at = rowEnd;
    // Once most rows have missed the template, trying it costs more than it saves.
    if (mode == Mode.Index || at == end || walked > written / 2 + 2) continue;
    // Only the 1st, 2nd, 4th, 8th… row to be walked becomes the template, so that few odd rows replace a good one.
    if (popcnt(walked) == 1 && rowEnd - row <= MAX_TEMPLATE_SIZE) {
      learnTemplate(row, rowEnd, set, start);
      templateSize = rowEnd - row;
    }
    if (templateSize == 0) continue;
    at = mode == Mode.Json ? putMatchingRows(at, end) : skipMatchingRows(at, end);
    written += <u32>((at - rowEnd) / templateSize);
  }
  rows.written = written;
  return at;
}

export namespace rows {
  /** How many rows the last `putPlainRows` wrote. */
  export let written: u32 = 0;
}

/** Writes plain attributes into the open object, and returns the first that is not. */
export function putPlainRun(at: usize, end: usize, set: u32, stamps: usize, stamp: u32): usize {
  if (wire.bigEndian || at >= end || set >= TUNED_SET_COUNT) return at;
  if (sink.muted) return run(Mode.Check, at, end, set, stamps, stamp);
  reserve(ATTRIBUTE_COUNT * 128);
  if (sink.format == Format.Json) return run(Mode.Json, at, end, set, stamps, stamp);
  return sink.format == Format.Index ? run(Mode.Index, at, end, set, stamps, stamp) : at;
}

// A function for each mode, so that V8 optimises only the loop that is in use.
function checkRows(at: usize, end: usize, entry: u32, set: u32, stamps: usize): usize {
  return rowsOf(Mode.Check, at, end, entry, set, stamps);
}

function putJsonRows(at: usize, end: usize, entry: u32, set: u32, stamps: usize): usize {
  return rowsOf(Mode.Json, at, end, entry, set, stamps);
}

function putIndexRows(at: usize, end: usize, entry: u32, set: u32, stamps: usize): usize {
  return rowsOf(Mode.Index, at, end, entry, set, stamps);
}

/** Writes the rows that hold only plain attributes into the open table, and returns the first that does not. */
export function putPlainRows(at: usize, end: usize, entry: u32, set: u32, level: u32): usize {
  rows.written = 0;
  if (wire.bigEndian || at >= end || set >= TUNED_SET_COUNT) return at;
  const stamps = stampsAt(level);
  if (sink.muted) return checkRows(at, end, entry, set, stamps);
  reserve((end - at) * MAX_JSON_EXPANSION);
  if (sink.format == Format.Json) return putJsonRows(at, end, entry, set, stamps);
  return sink.format == Format.Index ? putIndexRows(at, end, entry, set, stamps) : at;
}
