// Looks up the generated attribute table. A descriptor is an attribute as it is read in one scope.
import {
  ATTRIBUTE_COUNT,
  AttributeType,
  DESCRIPTOR_ENUM_COUNTS,
  DESCRIPTOR_ENUM_STARTS,
  DESCRIPTOR_NAMES,
  DESCRIPTOR_TYPES,
  DESCRIPTORS,
  ENUM_NAMES,
  ENUM_VALUES,
} from "../generated/netlink";

export const UNKNOWN: u32 = 0;


@inline export function descriptorOf(type: u32, scope: u32): u32 {
  return type < ATTRIBUTE_COUNT ? <u32>unchecked(DESCRIPTORS[scope * ATTRIBUTE_COUNT + type]) : UNKNOWN;
}


@inline export function nameOf(descriptor: u32): string {
  return unchecked(DESCRIPTOR_NAMES[descriptor]);
}


@inline export function typeOf(descriptor: u32): AttributeType {
  return unchecked(DESCRIPTOR_TYPES[descriptor]);
}


@inline export function hasEnum(descriptor: u32): bool {
  return unchecked(DESCRIPTOR_ENUM_COUNTS[descriptor]) > 0;
}

/** The size of an integer type, or 0 for any other. */
export function integerSize(type: AttributeType): usize {
  if (type == AttributeType.U8) return 1;
  if (type == AttributeType.U32 || type == AttributeType.S32) return 4;
  return type == AttributeType.U64 || type == AttributeType.S64 ? 8 : 0;
}

export function enumName(descriptor: u32, value: u32): string {
  const start = <i32>unchecked(DESCRIPTOR_ENUM_STARTS[descriptor]);
  for (let i = start, end = start + unchecked(DESCRIPTOR_ENUM_COUNTS[descriptor]); i < end; i++) {
    if (<u32>unchecked(ENUM_VALUES[i]) == value) return unchecked(ENUM_NAMES[i]);
  }
  return "";
}
