// The shape of a record in each format: where members start and end, and how they nest.
// Dissectors describe a message once, through this file and values.ts, and every format follows.
import { align4 } from "../bytes";
import { Format, IndexFlag, Member, Tag } from "../generated/abi";
import { out, reserve, writeAscii, writeChar, writePair, writeWord } from "./buffer";
import { writeDecimal } from "./numbers";
import { Escaping, writeEscaped } from "./strings";

export namespace sink {
  export let format: i32 = Format.Json;
  export let flags: i32 = 0;
  /** Above zero inside a table that this format only counts. */
  export let muted: i32 = 0;
}

/** The key of a value that text formats show bare. Inside an array any key is only a label for the tree. */
export const BARE = "";

const NO_BODY: usize = 255;
const IS_ARRAY = memory.data(256);
let depth: usize = 0;
/** The tree gives each member below this depth its own line; the others share the first. */
let headlineDepth: usize = 0;
let origin: usize = 0,
  spanStart: usize = 0,
  spanSize: usize = 0;
let labelStart: usize = 0,
  labelSize: usize = 0;

/** JSON and the index are read by programs: they get every key, and numbers in place of words. */
@inline export function isForPrograms(): bool {
  return sink.format == Format.Json || sink.format == Format.Index;
}


@inline function inArray(): bool {
  return load<bool>(IS_ARRAY + depth);
}


@inline function isOnOwnLine(): bool {
  return sink.format != Format.Line && depth > headlineDepth;
}

/** Tells the layout which bytes the next member stands for. */
@inline export function span(at: usize, size: usize): void {
  spanStart = at;
  spanSize = size;
}

/** Gives the next member of a text format a key that comes from the message itself. */
export function label(at: usize, size: usize): void {
  if (sink.muted) return;
  labelStart = at;
  labelSize = size;
}

function writeSpan(): void {
  if (sink.format != Format.Layout) return;
  writeDecimal(spanStart - origin);
  writeChar(" ");
  writeDecimal(spanSize);
  writeChar(" ");
}

function beginTextMember(key: string, hasValue: bool): void {
  const ownLine = isOnOwnLine();
  if (ownLine) {
    writeChar("\n");
    writeSpan();
    for (let i = headlineDepth; i < depth; i++) writeAscii("  ");
  } else {
    const previous = load<u8>(out.cursor - 1);
    if (depth == 0 || (previous != 0x5b && previous != 0x7b)) writeChar(" ");
    if (inArray()) return;
  }
  if (labelSize > 0) writeEscaped(labelStart, labelSize, Escaping.Terminal);
  else if (key.length > 0) writeAscii(key);
  else return;
  labelSize = 0;
  if (!ownLine) writeChar("=");
  else if (hasValue) writeAscii(": ");
}

/** Starts a member, unless it is muted. The index takes `tag`; the value's bytes follow. */
export function beginMember(key: string, tag: Tag): bool {
  if (sink.muted) return false;
  reserve(0);
  if (sink.format == Format.Index) {
    if (!inArray()) {
      writeWord(Member.Named);
      writeWord(changetype<u32>(key));
    }
    writeWord(tag);
  } else if (sink.format != Format.Json) {
    beginTextMember(key, tag != Tag.Object && tag != Tag.Array);
  } else if (!inArray()) {
    writeChar('"');
    writeAscii(key);
    writePair('":');
  }
  return true;
}

/** Every JSON value ends in a comma, and closing its container takes the last one back. */
@inline export function endMember(): void {
  if (sink.format == Format.Json) writeChar(",");
}


@inline function push(isArray: bool): void {
  store<bool>(IS_ARRAY + ++depth, isArray);
}

function open(key: string, isArray: bool): void {
  if (beginMember(key, isArray ? Tag.Array : Tag.Object) && sink.format != Format.Index) {
    if (sink.format == Format.Json || !isOnOwnLine()) writeChar(isArray ? "[" : "{");
  }
  push(isArray);
}

function close(bracket: string): void {
  depth--;
  if (sink.muted) return;
  reserve(0);
  if (sink.format == Format.Index) {
    writeWord(Tag.End);
  } else if (sink.format == Format.Json || !isOnOwnLine()) {
    if (sink.format == Format.Json && load<u8>(out.cursor - 1) == 0x2c) out.cursor--;
    writeChar(bracket);
    endMember();
  }
}

export function beginObject(key: string): void {
  open(key, false);
}

export function endObject(): void {
  close("}");
}

export function beginArray(key: string): void {
  open(key, true);
}

export function endArray(): void {
  close("]");
}


@inline function hidesTables(): bool {
  return sink.format == Format.Line || (sink.flags & IndexFlag.WithoutTables) != 0;
}

/** An array that can be long: a line shows only the number of its rows. */
export function beginTable(key: string): void {
  beginArray(key);
  if (hidesTables()) sink.muted++;
}

export function endTable(rows: u32): void {
  if (hidesTables()) sink.muted--;
  if (sink.format == Format.Line && !sink.muted) {
    writeDecimal(rows);
    writeAscii(rows == 1 ? " row" : " rows");
  }
  endArray();
}

/** The object that holds a message's contents. Text drops its key, and the tree starts its lines here. */
export function beginBody(key: string): void {
  if (isForPrograms()) return beginObject(key);
  headlineDepth = depth;
  push(false);
}

export function endBody(): void {
  if (isForPrograms()) return endObject();
  depth--;
  // What follows the body, such as an error, cannot go back to the first line.
  if (sink.format != Format.Line) push(false);
}

/** Starts the record of the message at `at`. Text formats then expect a bare value. */
export function beginRecord(at: usize, size: usize): void {
  depth = 0;
  headlineDepth = NO_BODY;
  labelSize = 0;
  origin = at;
  span(at, size);
  reserve(0);
  if (sink.format == Format.Json) writeChar("{");
  else if (sink.format == Format.Index) writeWord(Tag.Object);
  else writeSpan();
}

export function endRecord(): void {
  reserve(0);
  if (sink.format == Format.Index) return writeWord(Tag.End);
  if (sink.format == Format.Json) store<u8>(out.cursor - 1, 0x7d);
  writeChar("\n");
}

let textStart: usize = 0;

/** Starts a string that the caller writes itself, in ASCII that needs no escapes. Call `endText` if it returns true. */
export function beginText(key: string, tag: Tag = Tag.Text): bool {
  if (!beginMember(key, tag)) return false;
  if (sink.format == Format.Json) writeChar('"');
  else if (sink.format == Format.Index) writeWord(0);
  textStart = out.cursor;
  return true;
}

export function endText(): void {
  if (sink.format == Format.Json) {
    writePair('",');
  } else if (sink.format == Format.Index) {
    store<u32>(textStart - 4, out.cursor - textStart);
    store<u32>(out.cursor, 0);
    out.cursor = align4(out.cursor);
  }
}
