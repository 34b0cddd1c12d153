// Walks nldev's attributes. This path takes every case; runs.ts takes the common one faster.
import { stringLength } from "../bytes";
import { Limit } from "../generated/abi";
import {
  ATTRIBUTE_COUNT,
  AttributeType,
  DESCRIPTOR_ENTRIES,
  DESCRIPTOR_IS_HEX,
  DESCRIPTOR_SCOPES,
} from "../generated/netlink";
import { enter, enterRow, fault, leave } from "../output/message";
import { beginArray, beginObject, beginTable, endArray, endObject, endTable, span } from "../output/structure";
import { putBytes, putText } from "../output/values";
import { descriptorOf, integerSize, nameOf, typeOf, UNKNOWN } from "./descriptors";
import { putDriverTable } from "./driver";
import { putIntegerAttribute } from "./integers";
import { newStamp, putPlainRows, putPlainRun, rows, stampsAt } from "./runs";
import { isSocketAddress, putSocketAddress } from "./sockaddr";
import {
  attributeType,
  checkListEnd,
  endOf,
  host16,
  isAttribute,
  nextAttribute,
  PADDING,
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

function fitsType(descriptor: u32, attribute: usize): bool {
  const type = typeOf(descriptor),
    size = integerSize(type);
  if (type == AttributeType.Sockaddr) return isSocketAddress(payloadOf(attribute), payloadSize(attribute));
  return size == 0 || size == payloadSize(attribute);
}

function isDecodable(attribute: usize, scope: u32): bool {
  const descriptor = descriptorOf(attributeType(attribute), scope);
  return descriptor != UNKNOWN && fitsType(descriptor, attribute);
}

export function mayNest(level: u32, attribute: usize): bool {
  if (level < <u32>Limit.Nesting) return true;
  fault("too_deep", "attributes are nested more than 32 deep", attribute);
  return false;
}

function putTable(descriptor: u32, at: usize, end: usize, level: u32): void {
  const entry = <u32>unchecked(DESCRIPTOR_ENTRIES[descriptor]),
    scope = <u32>unchecked(DESCRIPTOR_SCOPES[descriptor]);
  let row: u32 = 0;
  beginTable(nameOf(descriptor));
  for (; true; at = nextAttribute(at)) {
    if (level < <u32>Limit.Nesting) {
      at = putPlainRows(at, end, entry, scope, level + 1);
      row += rows.written;
    }
    if (!isAttribute(at, end)) break;
    if (attributeType(at) == PADDING) continue;
    span(at, host16(at));
    beginObject(nameOf(descriptorOf(entry, scope)));
    enterRow(row++);
    // An attribute that is not the table's entry makes a row by itself.
    if (attributeType(at) != entry) putAttributes(at, endOf(at), scope, level);
    else if (mayNest(level, at)) putAttributes(payloadOf(at), endOf(at), scope, level + 1);
    leave();
    endObject();
  }
  checkListEnd(at, end);
  endTable(row);
}

function putAttribute(descriptor: u32, attribute: usize, scope: u32, level: u32): void {
  const name = nameOf(descriptor),
    type = typeOf(descriptor),
    at = payloadOf(attribute),
    size = payloadSize(attribute);
  span(attribute, host16(attribute));
  if (integerSize(type) > 0)
    return putIntegerAttribute(name, descriptor, at, unchecked(DESCRIPTOR_IS_HEX[descriptor]) != 0);
  if (type == AttributeType.String) return putText(name, at, stringLength(at, size));
  if (type == AttributeType.Bytes) return putBytes(name, at, size);
  if (type == AttributeType.Sockaddr) return putSocketAddress(name, at, size);
  enter(name);
  if (mayNest(level, attribute)) {
    if (type == AttributeType.Table) {
      putTable(descriptor, at, at + size, level + 1);
    } else if (type == AttributeType.Driver) {
      putDriverTable(name, at, at + size, level + 1);
    } else {
      beginObject(name);
      putAttributes(at, at + size, scope, level + 1);
      endObject();
    }
  }
  leave();
}

function putUndecodable(at: usize, end: usize, scope: u32): void {
  span(at, end - at);
  beginArray("unknown");
  for (; isAttribute(at, end); at = nextAttribute(at)) {
    if (attributeType(at) != PADDING && !isDecodable(at, scope)) putRawAttribute(at);
  }
  endArray();
}

function findLastOfEachType(last: usize, at: usize, end: usize, scope: u32): void {
  for (; isAttribute(at, end); at = nextAttribute(at)) {
    if (isDecodable(at, scope)) store<u32>(last + (attributeType(at) << 2), at);
  }
}

/** Writes a list of attributes as the members of the open object. */
export function putAttributes(start: usize, end: usize, scope: u32, level: u32): void {
  const stamps = stampsAt(level),
    stamp = newStamp(),
    last = LAST + level * ATTRIBUTE_COUNT * 4;
  if (repeats.dropEarlier) findLastOfEachType(last, start, end, scope);
  let at = start,
    hasUndecodable = false;
  for (; true; at = nextAttribute(at)) {
    if (!repeats.dropEarlier) at = putPlainRun(at, end, scope, stamps, stamp);
    if (!isAttribute(at, end)) break;
    const type = attributeType(at),
      descriptor = descriptorOf(type, scope);
    if (type == PADDING) continue;
    if (!isDecodable(at, scope)) {
      hasUndecodable = true;
      if (descriptor == UNKNOWN) continue;
      enter(nameOf(descriptor));
      fault("bad_size", "the value has the wrong size for its type", at);
      leave();
    } else if (!repeats.dropEarlier || load<u32>(last + (type << 2)) == at) {
      if (load<u32>(stamps + (type << 2)) == stamp) repeats.seen = true;
      store<u32>(stamps + (type << 2), stamp);
      putAttribute(descriptor, at, scope, level);
    }
  }
  checkListEnd(at, end);
  if (hasUndecodable) putUndecodable(start, end, scope);
}
