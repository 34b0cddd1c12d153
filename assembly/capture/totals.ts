// What a capture holds, counted as it streams by.
import { beginArray, beginObject, beginText, endArray, endObject, endText } from "../output/structure";
import { writeIsoTime } from "../output/time";
import { putCount, putNull, putUint } from "../output/values";
import { NANOSECONDS_PER_SECOND, packet, packetTime } from "./packet";

export namespace totals {
  export let messages: u64 = 0;
  /** The messages that passed the filters. */
  export let shown: u64 = 0;
  export let malformed: u64 = 0;
  export let notes: u64 = 0;
  /** The time of the first packet that has one, or -1. */
  export let firstTime: i64 = -1;
}

let lastTime: i64 = -1;
let hasNanoseconds = false;

// Larger numbers share the last slot.
const LINK_TYPES: u32 = 512,
  FAMILIES: u32 = 64;
const PACKETS_BY_LINK_TYPE = memory.data(LINK_TYPES * 8),
  PACKETS_BY_FAMILY = memory.data(FAMILIES * 8);

export function resetTotals(): void {
  totals.messages = totals.shown = totals.malformed = totals.notes = 0;
  totals.firstTime = lastTime = -1;
  hasNanoseconds = false;
  memory.fill(PACKETS_BY_LINK_TYPE, 0, LINK_TYPES * 8);
  memory.fill(PACKETS_BY_FAMILY, 0, FAMILIES * 8);
}

/** Adds one to a table of 64-bit counts. */
@inline export function tally(table: usize, slot: u32): void {
  store<u64>(table + (slot << 3), load<u64>(table + (slot << 3)) + 1);
}

export function countPacket(linkType: u32): void {
  tally(PACKETS_BY_LINK_TYPE, min(linkType, LINK_TYPES - 1));
  if (!packet.hasTime) return;
  lastTime = packetTime();
  if (totals.firstTime < 0) totals.firstTime = lastTime;
  if (packet.hasNanoseconds) hasNanoseconds = true;
}

export function countNetlinkPacket(family: u32): void {
  tally(PACKETS_BY_FAMILY, min(family, FAMILIES - 1));
}

/** Writes the slots that are not zero as `[{id, packets}]`. */
export function putTally(key: string, table: usize, slots: u32): void {
  beginArray(key);
  for (let slot: u32 = 0; slot < slots; slot++) {
    const count = load<u64>(table + (slot << 3));
    if (count == 0) continue;
    beginObject("");
    putUint("id", slot);
    putCount("packets", count);
    endObject();
  }
  endArray();
}

function putMoment(key: string, time: i64): void {
  if (time < 0) return putNull(key);
  beginText(key);
  writeIsoTime(<u64>time / NANOSECONDS_PER_SECOND, <u32>(<u64>time % NANOSECONDS_PER_SECOND), hasNanoseconds);
  endText();
}

export function putTotals(): void {
  putCount("packets", packet.frame);
  putCount("messages", totals.messages);
  putCount("shown", totals.shown);
  putCount("malformed", totals.malformed);
  putCount("notes", totals.notes);
  putMoment("first", totals.firstTime);
  putMoment("last", lastTime);
  putTally("link_types", PACKETS_BY_LINK_TYPE, LINK_TYPES);
  putTally("families", PACKETS_BY_FAMILY, FAMILIES);
}
