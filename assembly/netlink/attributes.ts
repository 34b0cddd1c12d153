// Walks a list of attributes. This path takes every case; runs.ts takes the common one faster.
import { stringLength } from "../bytes";
import { Limit } from "../generated/abi";
import {
  ATTRIBUTE_COUNT,
  AttributeType,
  BY_SIZE,
  CASE_DESCRIPTORS,
  CASE_SELECTORS,
  CASE_TARGETS,
  CASE_VALUES,
  Trait,
} from "../generated/netlink";
import { enter, enterRow, fault, leave } from "../output/message";
import { beginArray, endArray, span } from "../output/structure";
import { descriptorOf, hasTrait, nameOf, typeOf, UNKNOWN } from "./descriptors";
import { readUnsigned } from "./integers";
import { fitsType } from "./leaves";
import { spells, tableName } from "./names";
import { putAttribute } from "./nests";
import { newStamp, putPlainRun, stampsAt } from "./runs";
import {
  attributeType,
  checkListEnd,
  isAttribute,
  nextAttribute,
  payloadOf,
  payloadSize,
  putRawAttribute,
} from "./wire";

/** An object can hold a key only once, and as in the kernel the last attribute of a type wins. */
export namespace repeats {
  export let seen = false;
  export let dropEarlier = false;
}

/** For each level, where the last attribute of each type is. */
const LAST = memory.data((Limit.Nesting + 1) * <i32>ATTRIBUTE_COUNT * 4);


@inline function isDecodable(descriptor: u32, attribute: usize): bool {
  if (typeOf(descriptor) == AttributeType.String) return true;
  return descriptor != UNKNOWN && fitsType(descriptor, payloadOf(attribute), payloadSize(attribute));
}

/** Whether a selector, which has been decoded, has the value of a case. For text that is the number of a name. */
function hasValue(selector: usize, set: u32, value: u32): bool {
  const descriptor = descriptorOf(attributeType(selector), set);
  const at = payloadOf(selector);
  const size = payloadSize(selector);
  if (typeOf(descriptor) == AttributeType.String) return spells(at, stringLength(at, size), tableName(value));
  return readUnsigned(descriptor, at, size) == value;
}

/** The descriptor that an earlier attribute, such as a link's `kind`, or the payload's size selects. */
function select(descriptor: u32, attribute: usize, set: u32, level: u32, stamp: u32): u32 {
  for (let i = 0; i < CASE_DESCRIPTORS.length; i++) {
    if (unchecked(CASE_DESCRIPTORS[i]) != descriptor) continue;
    const by = <u32>unchecked(CASE_SELECTORS[i]);
    const value = <u32>unchecked(CASE_VALUES[i]);
    if (by == BY_SIZE) {
      if (payloadSize(attribute) == value) return unchecked(CASE_TARGETS[i]);
    } else if (load<u32>(stampsAt(level) + (by << 2)) == stamp) {
      const selector = load<u32>(LAST + ((level * ATTRIBUTE_COUNT + by) << 2));
      if (hasValue(selector, set, value)) return unchecked(CASE_TARGETS[i]);
    }
  }
  return descriptor;
}

/** Writes this attribute and all later ones of its type as one array. */
function putRepeated(descriptor: u32, at: usize, end: usize, set: u32, level: u32): void {
  const type = attributeType(at);
  let row: u32 = 0;
  span(at, end - at);
  beginArray(nameOf(descriptor));
  enter(nameOf(descriptor));
  for (; isAttribute(at, end); at = nextAttribute(at)) {
    if (attributeType(at) != type || !isDecodable(descriptor, at)) continue;
    enterRow(row++);
    putAttribute(descriptor, at, set, level);
    leave();
  }
  leave();
  endArray();
}

function putUndecodable(at: usize, end: usize, set: u32): void {
  span(at, end - at);
  beginArray("unknown");
  for (; isAttribute(at, end); at = nextAttribute(at)) {
    if (!isDecodable(descriptorOf(attributeType(at), set), at)) putRawAttribute(at);
  }
  endArray();
}

function findLastOfEachType(last: usize, at: usize, end: usize, set: u32): void {
  for (; isAttribute(at, end); at = nextAttribute(at)) {
    const type = attributeType(at);
    if (isDecodable(descriptorOf(type, set), at)) store<u32>(last + (type << 2), at);
  }
}

/** Writes a list of attributes as the members of the open object. */
export function putAttributes(start: usize, end: usize, set: u32, level: u32): void {
  const stamps = stampsAt(level);
  const stamp = newStamp();
  const last = LAST + level * ATTRIBUTE_COUNT * 4;
  if (repeats.dropEarlier) findLastOfEachType(last, start, end, set);
  let at = start;
  let hasUndecodable = false;
  for (; true; at = nextAttribute(at)) {
    if (!repeats.dropEarlier) at = putPlainRun(at, end, set, stamps, stamp);
    if (!isAttribute(at, end)) break;
    const type = attributeType(at);
    let descriptor = descriptorOf(type, set);
    if (descriptor == UNKNOWN) {
      hasUndecodable = true;
      continue;
    }
    if (typeOf(descriptor) == AttributeType.Pad) continue;
    const wasSeen = load<u32>(stamps + (type << 2)) == stamp;
    if (!isDecodable(descriptor, at)) {
      hasUndecodable = true;
      enter(nameOf(descriptor));
      fault("bad_size", "the value has the wrong size for its type", at);
      leave();
    } else if (hasTrait(descriptor, Trait.Repeated)) {
      store<u32>(stamps + (type << 2), stamp);
      if (!wasSeen) putRepeated(descriptor, at, end, set, level);
    } else if (!repeats.dropEarlier || load<u32>(last + (type << 2)) == at) {
      if (wasSeen) repeats.seen = true;
      store<u32>(stamps + (type << 2), stamp);
      store<u32>(last + (type << 2), at);
      if (hasTrait(descriptor, Trait.Selected)) descriptor = select(descriptor, at, set, level, stamp);
      // Only a nest can have a fault from here on, so only it needs a place in the path.
      const isNest = typeOf(descriptor) >= AttributeType.Nest;
      if (isNest) enter(nameOf(descriptor));
      putAttribute(descriptor, at, set, level);
      if (isNest) leave();
    }
  }
  checkListEnd(at, end);
  if (hasUndecodable) putUndecodable(start, end, set);
}
