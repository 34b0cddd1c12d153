// The values that hold no attributes: numbers, addresses, structs and C arrays.
import {
  AttributeType,
  MEMBER_DESCRIPTORS,
  MEMBER_OFFSETS,
  MEMBER_SIZES,
  STRUCT_SIZES,
  STRUCT_STARTS,
  Trait,
} from "../generated/netlink";
import { beginArray, beginObject, beginTable, endArray, endObject, endTable, span } from "../output/structure";
import { putBool, putBytes, putIpv4, putIpv6, putLinkAddress, putUint64 } from "../output/values";
import { hasTrait, integerSize, nameOf, referenceOf, typeOf } from "./descriptors";
import { putInteger, readUnsigned } from "./integers";
import { isSocketAddress, putSocketAddress } from "./sockaddr";

/** A line shows only the length of a longer array. */
const MAX_ELEMENTS_IN_LINE: usize = 8;

/** Whether a payload has a size that its type allows. */
export function fitsType(descriptor: u32, at: usize, size: usize): bool {
  const type = typeOf(descriptor);
  if (type <= AttributeType.S64) return size == integerSize(type);
  if (type == AttributeType.Uint) return size == 4 || size == 8;
  if (type == AttributeType.Flag) return size == 0;
  if (type == AttributeType.Sockaddr) return isSocketAddress(at, size);
  return type != AttributeType.Packed || size % integerSize(typeOf(referenceOf(descriptor))) == 0;
}


@inline export function structSize(descriptor: u32): usize {
  return unchecked(STRUCT_SIZES[referenceOf(descriptor)]);
}

/**
 * Writes a struct's members into the open object. Structs grow from kernel to kernel, so a short one has the members
 * that fit, and the bytes that no member explains are `rest`.
 */
export function putMembers(descriptor: u32, at: usize, size: usize): void {
  const struct = referenceOf(descriptor);
  const end = <u32>unchecked(STRUCT_STARTS[struct + 1]);
  let explained = structSize(descriptor);
  for (let i = <u32>unchecked(STRUCT_STARTS[struct]); i < end; i++) {
    const offset = <usize>unchecked(MEMBER_OFFSETS[i]);
    let memberSize = <usize>unchecked(MEMBER_SIZES[i]);
    if (offset + memberSize > size) {
      explained = offset;
      break;
    }
    if (memberSize == 0) {
      memberSize = size - offset;
      explained = size;
    }
    span(at + offset, memberSize);
    putLeaf(unchecked(MEMBER_DESCRIPTORS[i]), at + offset, memberSize);
  }
  if (explained >= size) return;
  span(at + explained, size - explained);
  putBytes("rest", at + explained, size - explained);
}

function putPacked(descriptor: u32, at: usize, size: usize): void {
  const element = referenceOf(descriptor);
  const width = integerSize(typeOf(element));
  const isLong = size / width > MAX_ELEMENTS_IN_LINE;
  if (isLong) beginTable(nameOf(descriptor));
  else beginArray(nameOf(descriptor));
  for (let offset: usize = 0; offset < size; offset += width) {
    span(at + offset, width);
    putLeaf(element, at + offset, width);
  }
  if (isLong) endTable(<u32>(size / width));
  else endArray();
}

/** Writes a value that fits its type. No struct or array holds text, so `putAttribute` writes that itself. */
export function putLeaf(descriptor: u32, at: usize, size: usize): void {
  const name = nameOf(descriptor);
  const type = typeOf(descriptor);
  if (type <= AttributeType.S64) return putInteger(name, descriptor, at, hasTrait(descriptor, Trait.Hex));
  if (type == AttributeType.Uint) return putUint64(name, readUnsigned(descriptor, at, size));
  if (type == AttributeType.Flag) return putBool(name, true);
  if (type == AttributeType.Sockaddr) return putSocketAddress(name, at, size);
  if (type == AttributeType.Mac) return putLinkAddress(name, at, size);
  if (type == AttributeType.Packed) return putPacked(descriptor, at, size);
  if (type == AttributeType.Ip && size == 4) return putIpv4(name, at);
  if (type == AttributeType.Ip && size == 16) return putIpv6(name, at);
  if (type != AttributeType.Struct) return putBytes(name, at, size);
  beginObject(name);
  putMembers(descriptor, at, size);
  endObject();
}
