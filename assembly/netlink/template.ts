// The fastest path, for the rows of a table. In a dump of QPs a row differs from its neighbours in a few numbers only.
// So one row that runs.ts has checked and written becomes a template: a later row is compared with it by vectors, and
// its JSON is the template's with the changed numbers put in. Deno checks the bounds of every load and store in
// software, and this takes far fewer of them than a walk through the row's attributes.
import { out } from "../output/buffer";
import { storeDecimal32 } from "../output/numbers";

/** One bit of a `u32` stands for each word of a row. Reading this far past the input stays within `SLACK`. */
export const MAX_TEMPLATE_SIZE: usize = 128;

/** A copy of the row. Loads from a constant address need no bounds check. */
const ROW = memory.data(<i32>MAX_TEMPLATE_SIZE, 16);
/** For each variable word, where its digits start and end in the template's JSON, as two addresses. */
const DIGITS = memory.data(<i32>(MAX_TEMPLATE_SIZE / 4) * 8, 8);

let rowSize: usize = 0;
/** A bit for each word that the row has. */
let rowWords: u32 = 0;
/** The words that may differ. Every other word of the row, and so each length and type, must be the template's. */
let variableWords: u32 = 0;
let jsonStart: usize = 0;
let jsonEnd: usize = 0;

/** Makes a row the template, with no variable word yet. Its JSON must stay in the output while it is used. */
export function setTemplate(row: usize, size: usize, json: usize, jsonSize: usize): void {
  memory.copy(ROW, row, size);
  rowSize = size;
  rowWords = u32.MAX_VALUE >> (32 - ((<u32>size) >> 2));
  variableWords = 0;
  jsonStart = json;
  jsonEnd = json + jsonSize;
}

/** Lets the word at this offset in the row vary. Its digits are at these addresses in the template's JSON. */
export function addVariable(offset: usize, digitsStart: usize, digitsEnd: usize): void {
  const word = (<u32>offset) >> 2;
  variableWords |= 1 << word;
  store<u32>(DIGITS + (word << 3), digitsStart);
  store<u32>(DIGITS + (word << 3), digitsEnd, 4);
}


@inline function compareFourWords(row: usize, offset: usize): v128 {
  return i32x4.eq(v128.load(row + offset), v128.load(ROW + offset));
}

/** A bit for each of 16 words that is the same in the template. */
@inline function compareSixteenWords(row: usize, offset: usize): u32 {
  const low = i16x8.narrow_i32x4_s(compareFourWords(row, offset), compareFourWords(row, offset + 16));
  const high = i16x8.narrow_i32x4_s(compareFourWords(row, offset + 32), compareFourWords(row, offset + 48));
  return i8x16.bitmask(i8x16.narrow_i16x8_s(low, high));
}

/** A bit for each word of the row that is not the template's. */
@inline function changedWords(row: usize): u32 {
  return ~(compareSixteenWords(row, 0) | (compareSixteenWords(row, 64) << 16)) & rowWords;
}

/** Returns the end of the copy. Whole vectors write up to 31 bytes too many, but `memory.copy` would be a call. */
@inline function copyText(target: usize, start: usize, end: usize): usize {
  const size = end - start;
  v128.store(target, v128.load(start));
  if (size > 16) {
    v128.store(target, v128.load(start, 16), 16);
    v128.store(target, v128.load(start, 32), 32);
    for (let i: usize = 48; i < size; i += 32) {
      v128.store(target + i, v128.load(start + i));
      v128.store(target + i, v128.load(start + i, 16), 16);
    }
  }
  return target + size;
}

/** Passes over the rows that fit the template, and returns the first that does not. */
export function skipMatchingRows(at: usize, end: usize): usize {
  while (at + rowSize <= end && (changedWords(at) & ~variableWords) == 0) at += rowSize;
  return at;
}

/** Writes the JSON of the rows that fit the template, and returns the first that does not. The caller reserves room. */
export function putMatchingRows(at: usize, end: usize): usize {
  let cursor = out.cursor;
  for (; at + rowSize <= end; at += rowSize) {
    let changed = changedWords(at);
    if ((changed & ~variableWords) != 0) break;
    let copied = jsonStart;
    // Each turn takes the lowest bit, and clears it.
    for (; changed != 0; changed &= changed - 1) {
      const word = ctz(changed);
      const digits = load<u64>(word << 3, DIGITS);
      cursor = copyText(cursor, copied, <usize>digits);
      cursor = storeDecimal32(cursor, load<u32>(at + (word << 2)));
      copied = <usize>(digits >> 32);
    }
    cursor = copyText(cursor, copied, jsonEnd);
  }
  out.cursor = cursor;
  return at;
}
