// Pairs replies with requests, in a set-associative cache of fixed size.
// When a set is full, its oldest answered entry is evicted, or its oldest entry if none is answered.
import { big32, big64 } from "../bytes";
import { packet, packetTime } from "../capture/packet";
import { Cm, MadClass, Method } from "../generated/mad";
import { beginArray, beginObject, endArray, endObject } from "../output/structure";
import { putBool, putCount, putEnum, putUint } from "../output/values";
import { ADDRESS_SIZE, DESTINATION, hashOf, identityOf, putAddress, route, SOURCE } from "../packet/route";
import {
  attributeName,
  attributeOf,
  className,
  classOf,
  DATA_SEGMENT,
  methodOf,
  RESPONSE_BIT,
  segmentTypeOf,
} from "./header";

/** Connection management's REP is both a reply and a request. */
export const enum Role {
  None = 0,
  Asks = 1,
  Answers = 2,
}

// deno-lint-ignore no-unused-vars -- The linter misses that it is used as a type.
@unmanaged class Exchange {
  key: u64;
  /** The checksum of the whole request, which a retry repeats exactly. */
  checksum: u64;
  /** The frame of the first try, or 0 in an empty slot. */
  frame: u64;
  /** The time of the latest try, or -1. */
  time: i64;
  tries: u32;
  psn: u32;
  attribute: u16;
  madClass: u8;
  isAnswered: bool;
  // The destination's address follows.
}

const SETS: usize = 4096,
  WAYS: usize = 8;
const ENTRY_SIZE: usize = (offsetof<Exchange>() + ADDRESS_SIZE + 7) & ~7;
const TABLE_SIZE: usize = SETS * WAYS * ENTRY_SIZE;
const TABLE = memory.data(<i32>TABLE_SIZE, 8);
const MAX_LISTED_REQUESTS = 20;
/** A capture of several interfaces sees one packet on each within this many nanoseconds. */
const DUPLICATE_WINDOW_NS: i64 = 1000000;
/** After this long, an answered request that comes again is a new query that reuses its transaction ID. */
const MAX_RETRY_INTERVAL_NS: i64 = 60000000000;

let requests: u64 = 0,
  answered: u64 = 0,
  retries: u64 = 0;

/** What is known of the current MAD's place in its exchange. */
let requestFrame: u64 = 0,
  latency: i64 = -1,
  retry: u32 = 0;
let isCopy = false;

export function forgetExchange(): void {
  requestFrame = retry = 0;
  latency = -1;
  isCopy = false;
}

export function resetExchanges(): void {
  if (requests > 0) memory.fill(TABLE, 0, TABLE_SIZE);
  requests = answered = retries = 0;
}

function cmRole(attribute: u32): Role {
  if (attribute == Cm.REP) return Role.Asks | Role.Answers;
  if (attribute == Cm.REQ || attribute == Cm.DREQ || attribute == Cm.SIDR_REQ || attribute == Cm.LAP) return Role.Asks;
  return attribute >= <u32>Cm.REQ && attribute <= <u32>Cm.APR ? Role.Answers : Role.None;
}

export function roleOf(mad: usize, size: usize): Role {
  const method = methodOf(mad);
  if (method == Method.Send) return classOf(mad) == MadClass.CM ? cmRole(attributeOf(mad)) : Role.None;
  // A segmented transfer's acknowledgements carry the method of its request or reply, but are neither.
  if (method == 0 || segmentTypeOf(mad, size) > DATA_SEGMENT) return Role.None;
  return (method & RESPONSE_BIT) != 0 || method == Method.TrapRepress ? Role.Answers : Role.Asks;
}

/** The kernel rewrites the upper half of a transaction ID, and a directed route has no addresses of its own. */
function keyOf(mad: usize, asker: usize, answerer: usize): u64 {
  const key = hashOf(0, ((<u64>classOf(mad)) << 32) | big32(mad + 12));
  return classOf(mad) == MadClass.SubnDirected ? key : hashOf(hashOf(key, identityOf(asker)), identityOf(answerer));
}


@inline function retentionRank(entry: Exchange): u64 {
  return entry.frame == 0 || entry.isAnswered ? entry.frame : entry.frame | ((<u64>1) << 63);
}

/** The entry with this key, or else the one to replace. */
function slotFor(key: u64): Exchange {
  const set = TABLE + (<usize>(key >> 40) % SETS) * WAYS * ENTRY_SIZE;
  let victim = changetype<Exchange>(set);
  for (let way: usize = 0; way < WAYS; way++) {
    const entry = changetype<Exchange>(set + way * ENTRY_SIZE);
    if (entry.key == key) return entry;
    if (retentionRank(entry) < retentionRank(victim)) victim = entry;
  }
  return victim;
}

function sinceLastTry(entry: Exchange): i64 {
  return packet.hasTime && entry.time >= 0 ? packetTime() - entry.time : -1;
}


@inline function addressIn(entry: Exchange): usize {
  return changetype<usize>(entry) + offsetof<Exchange>();
}

function answer(mad: usize): void {
  const key = keyOf(mad, DESTINATION, SOURCE),
    entry = slotFor(key);
  if (entry.key != key || entry.frame == 0) return;
  requestFrame = entry.frame;
  latency = sinceLastTry(entry);
  // An MRA only extends the timeout, and does not answer the request.
  if (entry.isAnswered || (classOf(mad) == MadClass.CM && attributeOf(mad) == Cm.MRA)) return;
  entry.isAnswered = true;
  answered++;
}

function ask(mad: usize, size: usize): void {
  const key = keyOf(mad, SOURCE, DESTINATION),
    entry = slotFor(key);
  let checksum: u64 = 0;
  for (let i: usize = 0; i + 8 <= size; i += 8) checksum = hashOf(checksum, big64(mad + i));
  const pause = sinceLastTry(entry);
  if (entry.key == key && entry.checksum == checksum && !(entry.isAnswered && pause > MAX_RETRY_INTERVAL_NS)) {
    isCopy = entry.psn == route.psn && pause >= 0 && pause < DUPLICATE_WINDOW_NS;
    if (isCopy) return;
    if (requestFrame == 0) requestFrame = entry.frame;
    retry = entry.tries++;
    retries++;
  } else {
    requests++;
    entry.key = key;
    entry.checksum = checksum;
    entry.frame = packet.frame;
    entry.tries = 1;
    entry.attribute = <u16>attributeOf(mad);
    entry.madClass = <u8>classOf(mad);
    entry.isAnswered = false;
    memory.copy(addressIn(entry), DESTINATION, ADDRESS_SIZE);
  }
  entry.time = packet.hasTime ? packetTime() : -1;
  entry.psn = route.psn;
}

export function trackExchange(mad: usize, size: usize, role: Role): void {
  if (role & Role.Answers) answer(mad);
  if (role & Role.Asks) ask(mad, size);
}

export function putExchange(): void {
  if (retry > 0) putUint("retry", retry);
  if (isCopy) putBool("copy", true);
  if (requestFrame > 0) putCount("request_frame", requestFrame);
  if (latency >= 0) putCount("latency_ns", latency);
}

/** The address of the earliest unanswered request after a frame, or 0. */
function nextUnanswered(frame: u64): usize {
  let next: usize = 0;
  for (let at = TABLE; at < TABLE + TABLE_SIZE; at += ENTRY_SIZE) {
    const entry = changetype<Exchange>(at);
    if (entry.frame > frame && !entry.isAnswered && (next == 0 || entry.frame < changetype<Exchange>(next).frame))
      next = at;
  }
  return next;
}

export function putExchangeTotals(): void {
  putCount("requests", requests);
  putCount("retries", retries);
  putCount("unanswered", requests - answered);
  beginArray("first_unanswered");
  for (let listed: u64 = 0, frame: u64 = 0; listed < min<u64>(MAX_LISTED_REQUESTS, requests - answered); listed++) {
    const at = nextUnanswered(frame),
      entry = changetype<Exchange>(at);
    if (at == 0) break;
    beginObject("");
    putCount("frame", (frame = entry.frame));
    putAddress("destination", addressIn(entry));
    putEnum("class", className(entry.madClass), entry.madClass);
    putEnum("attribute", attributeName(entry.madClass, entry.attribute), entry.attribute);
    putUint("tries", entry.tries);
    endObject();
  }
  endArray();
}
