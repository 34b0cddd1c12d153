// The common header of a MAD, and the names of what is in it.
import { Names } from "../generated/layouts";
import { CLASS_ATTRIBUTES, MadClass, NAMED_CLASSES } from "../generated/mad";
import { Header } from "../generated/mad-fields";
import { nameOf } from "../layout/table";

export const HEADER_SIZE: usize = 24;
export const RESPONSE_BIT: u32 = 0x80;
/** In a directed-route MAD this bit of the status is the direction. */
const RETURNING: u32 = 0x8000;


@inline export function classOf(header: usize): u32 {
  return Header.readClass(header);
}


@inline export function methodOf(header: usize): u32 {
  return Header.readMethod(header);
}


@inline export function attributeOf(header: usize): u32 {
  return Header.readAttribute(header);
}

export function statusOf(header: usize): u32 {
  return Header.readStatus(header) & ~(classOf(header) == <u32>MadClass.SubnDirected ? RETURNING : 0);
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

/** A status can have several bits set; the name is that of the most severe. */
export function statusName(header: usize): string {
  const status = statusOf(header);
  if (status & 0x1c) return nameOf(Names.Status, status & 0x1c);
  if (status & 3) return nameOf(Names.Status, status & 2 ? 2 : 1);
  return status == 0 || classOf(header) == <u32>MadClass.SubnAdm ? nameOf(Names.Status, status) : "";
}
