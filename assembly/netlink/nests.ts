// The values that hold attributes.
import { align4, stringLength } from "../bytes";
import { Limit } from "../generated/abi";
import { AttributeType, SAME_SET } from "../generated/netlink";
import { enterRow, fault, leave } from "../output/message";
import { beginObject, beginTable, endObject, endTable, span } from "../output/structure";
import { putBytes, putText, putUint } from "../output/values";
import { putAttributes } from "./attributes";
import { descriptorOf, extraOf, nameOf, referenceOf, typeOf } from "./descriptors";
import { putDriverTable } from "./driver";
import { putLeaf, putMembers, structSize } from "./leaves";
import { putPlainRows, rows } from "./runs";
import {
  ATTRIBUTE_HEADER_SIZE,
  attributeType,
  checkListEnd,
  endOf,
  host16,
  isAttribute,
  nextAttribute,
  payloadOf,
  payloadSize,
} from "./wire";

export function mayNest(level: u32, attribute: usize): bool {
  if (level < <u32>Limit.Nesting) return true;
  fault("too_deep", "attributes are nested more than 32 deep", attribute);
  return false;
}


@inline function nestedSet(descriptor: u32, outerSet: u32): u32 {
  return referenceOf(descriptor) == SAME_SET ? outerSet : referenceOf(descriptor);
}

function putTable(descriptor: u32, at: usize, end: usize, level: u32): void {
  const entry = extraOf(descriptor);
  const set = referenceOf(descriptor);
  let row: u32 = 0;
  beginTable(nameOf(descriptor));
  for (; true; at = nextAttribute(at)) {
    if (level < <u32>Limit.Nesting) {
      at = putPlainRows(at, end, entry, set, level + 1);
      row += rows.written;
    }
    if (!isAttribute(at, end)) break;
    if (attributeType(at) != entry && typeOf(descriptorOf(attributeType(at), set)) == AttributeType.Pad) continue;
    span(at, host16(at));
    beginObject(nameOf(descriptorOf(entry, set)));
    enterRow(row++);
    // An attribute that is not the table's entry makes a row by itself.
    if (attributeType(at) != entry) putAttributes(at, endOf(at), set, level);
    else if (mayNest(level, at)) putAttributes(payloadOf(at), endOf(at), set, level + 1);
    leave();
    endObject();
  }
  checkListEnd(at, end);
  endTable(row);
}

/** The schema allows only elements that fit at any size: nests and addresses. */
function putIndexed(descriptor: u32, at: usize, end: usize, set: u32, level: u32): void {
  let row: u32 = 0;
  beginTable(nameOf(descriptor));
  for (; isAttribute(at, end); at = nextAttribute(at)) {
    enterRow(row++);
    putAttribute(referenceOf(descriptor), at, set, level);
    leave();
  }
  checkListEnd(at, end);
  endTable(row);
}

/** Whether there is exactly one attribute for each key. */
function hasKeys(descriptor: u32, at: usize, end: usize): bool {
  for (; typeOf(descriptor) == AttributeType.Keyed; descriptor = referenceOf(descriptor)) {
    if (!isAttribute(at, end) || nextAttribute(at) < end) return false;
    end = endOf(at);
    at = payloadOf(at);
  }
  return true;
}

/** The keys and the attributes of the innermost nest make one object. */
function putKeyed(descriptor: u32, at: usize, end: usize, level: u32): void {
  if (!hasKeys(descriptor, at, end)) return putBytes(nameOf(descriptor), at, end - at);
  beginObject(nameOf(descriptor));
  for (; typeOf(descriptor) == AttributeType.Keyed; descriptor = referenceOf(descriptor)) {
    span(at + 2, 2);
    putUint(nameOf(extraOf(descriptor)), attributeType(at));
    end = endOf(at);
    at = payloadOf(at);
  }
  putAttributes(at, end, referenceOf(descriptor), level);
  endObject();
}

/** A record starts with its length, as an attribute does. */
function putRecords(descriptor: u32, at: usize, end: usize, set: u32, level: u32): void {
  const struct = extraOf(descriptor);
  let row: u32 = 0;
  beginTable(nameOf(descriptor));
  for (; isAttribute(at, end) && <usize>host16(at) >= structSize(struct); at = nextAttribute(at)) {
    span(at, host16(at));
    beginObject(nameOf(descriptor));
    enterRow(row++);
    putMembers(struct, at, structSize(struct));
    putAttributes(at + align4(structSize(struct)), endOf(at), set, level);
    leave();
    endObject();
  }
  if (at < end) fault("bad_length", "a record's length does not fit", at);
  endTable(row);
}

/** Writes an attribute whose payload fits its type. `set` and `level` are those of the list that it is in. */
@inline export function putAttribute(descriptor: u32, attribute: usize, set: u32, level: u32): void {
  const type = typeOf(descriptor);
  const at = payloadOf(attribute);
  const size = payloadSize(attribute);
  span(attribute, size + ATTRIBUTE_HEADER_SIZE);
  // Every row of counters has a name, so text is spared the general call.
  if (type == AttributeType.String) putText(nameOf(descriptor), at, stringLength(at, size));
  else if (type < AttributeType.Nest) putLeaf(descriptor, at, size);
  else putNest(descriptor, attribute, set, level);
}

function putNest(descriptor: u32, attribute: usize, set: u32, level: u32): void {
  const type = typeOf(descriptor);
  const at = payloadOf(attribute);
  const end = endOf(attribute);
  if (!mayNest(level, attribute)) return;
  if (type == AttributeType.Table) return putTable(descriptor, at, end, level + 1);
  if (type == AttributeType.Driver) return putDriverTable(nameOf(descriptor), at, end, level + 1);
  if (type == AttributeType.Indexed) return putIndexed(descriptor, at, end, set, level + 1);
  if (type == AttributeType.Keyed) return putKeyed(descriptor, at, end, level + 1);
  if (type == AttributeType.Records) return putRecords(descriptor, at, end, nestedSet(descriptor, set), level + 1);
  beginObject(nameOf(descriptor));
  putAttributes(at, end, nestedSet(descriptor, set), level + 1);
  endObject();
}
