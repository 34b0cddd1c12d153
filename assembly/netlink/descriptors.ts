// Looks up the generated tables. A descriptor is one way to read a value; a set has one for each attribute's type.
import {
  AttributeType,
  DESCRIPTOR_EXTRAS,
  DESCRIPTOR_REFERENCES,
  DESCRIPTOR_TRAITS,
  DESCRIPTOR_TYPES,
  ENUM_STARTS,
  ENUM_VALUES,
  FIRST_ENUM_NAME,
  SET_DESCRIPTORS,
  SET_STARTS,
} from "../generated/netlink";
import { tableName } from "./names";

export const UNKNOWN: u32 = 0;


@inline export function descriptorOf(type: u32, set: u32): u32 {
  const index = <u32>unchecked(SET_STARTS[set]) + type;
  return index < <u32>unchecked(SET_STARTS[set + 1]) ? <u32>unchecked(SET_DESCRIPTORS[index]) : UNKNOWN;
}


@inline export function nameOf(descriptor: u32): string {
  return tableName(descriptor);
}


@inline export function typeOf(descriptor: u32): AttributeType {
  return unchecked(DESCRIPTOR_TYPES[descriptor]);
}

/** Whether it has any of these `Trait`s. */
@inline export function hasTrait(descriptor: u32, traits: u32): bool {
  return (unchecked(DESCRIPTOR_TRAITS[descriptor]) & traits) != 0;
}

/** By type: an integer's enum, a struct's number, a nest's set, or the descriptor of an array's element. */
@inline export function referenceOf(descriptor: u32): u32 {
  return unchecked(DESCRIPTOR_REFERENCES[descriptor]);
}

/** By type: the attribute that wraps a table's rows, or the descriptor of a record's struct or of a key. */
@inline export function extraOf(descriptor: u32): u32 {
  return unchecked(DESCRIPTOR_EXTRAS[descriptor]);
}

/** For integers only. */
@inline export function hasEnum(descriptor: u32): bool {
  return referenceOf(descriptor) != 0;
}

/** The size of an integer type of fixed width, or 0 for any other. */
@inline export function integerSize(type: AttributeType): usize {
  if (type <= AttributeType.U64) return 1 << type;
  return type == AttributeType.S32 ? 4 : type == AttributeType.S64 ? 8 : 0;
}

/** The name of an integer's value, or "". */
export function enumName(descriptor: u32, value: u32): string {
  const values = referenceOf(descriptor);
  const end = <u32>unchecked(ENUM_STARTS[values + 1]);
  for (let i = <u32>unchecked(ENUM_STARTS[values]); i < end; i++) {
    if (<u32>unchecked(ENUM_VALUES[i]) == value) return tableName(FIRST_ENUM_NAME + i);
  }
  return "";
}
