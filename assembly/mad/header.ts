// The common header of a MAD, and the names of what is in it.
import { big16 } from "../bytes";
import { CLASS_ATTRIBUTES, MadClass, NAME_STARTS, NAME_VALUES, NAMED_CLASSES, NAMES, Names } from "../generated/mad";

export const HEADER_SIZE: usize = 24;
export const RESPONSE_BIT: u32 = 0x80;
/** In a directed-route MAD this bit of the status is the direction. */
const RETURNING: u32 = 0x8000;


@inline export function classOf(header: usize): u32 {
  return load<u8>(header, 1);
}


@inline export function methodOf(header: usize): u32 {
  return load<u8>(header, 3);
}


@inline export function attributeOf(header: usize): u32 {
  return big16(header + 16);
}

export function statusOf(header: usize): u32 {
  return big16(header + 4) & ~(classOf(header) == <u32>MadClass.SubnDirected ? RETURNING : 0);
}

/** The name of a value, or "". */
export function nameOf(names: Names, value: u32): string {
  for (let i = <i32>NAME_STARTS[names]; i < <i32>NAME_STARTS[names + 1]; i++) {
    if (<u32>NAME_VALUES[i] == value) return NAMES[i];
  }
  return "";
}

/** The vendors' second range, whose MADs can be segmented like subnet administration's. */
@inline function isLongVendorClass(madClass: u32): bool {
  return madClass >= 0x30 && madClass <= 0x4f;
}

export const NO_SEGMENT: u32 = 0,
  DATA_SEGMENT: u32 = 1;

/** The RMPP type of a MAD that is part of a segmented transfer. */
export function segmentTypeOf(mad: usize, size: usize): u32 {
  if (size < 28 || (classOf(mad) != MadClass.SubnAdm && !isLongVendorClass(classOf(mad)))) return NO_SEGMENT;
  return load<u8>(mad, 26) & 1 ? load<u8>(mad, 25) : NO_SEGMENT;
}

export function className(madClass: u32): string {
  const isVendor = (madClass >= 0x09 && madClass <= 0x0f) || isLongVendorClass(madClass);
  return nameOf(Names.Class, isVendor ? MadClass.Vendor : madClass);
}

export function attributeName(madClass: u32, attribute: u32): string {
  for (let i = 0; i < NAMED_CLASSES.length; i++) {
    if (<u32>NAMED_CLASSES[i] == madClass && attribute >= 0x10) return nameOf(CLASS_ATTRIBUTES[i], attribute);
  }
  return nameOf(Names.CommonAttribute, attribute);
}

/** A status can say several things at once; the name is that of the gravest. */
export function statusName(header: usize): string {
  const status = statusOf(header);
  if (status & 0x1c) return nameOf(Names.Status, status & 0x1c);
  if (status & 3) return nameOf(Names.Status, status & 2 ? 2 : 1);
  return status == 0 || classOf(header) == <u32>MadClass.SubnAdm ? nameOf(Names.Status, status) : "";
}
