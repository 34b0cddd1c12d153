import { ordered16, ordered32, ordered64 } from "../bytes";
import { AttributeType, Trait } from "../generated/netlink";
import { BARE, beginArray, endArray } from "../output/structure";
import { putEnum, putHex, putInt, putInt64, putName, putUint64 } from "../output/values";
import { enumName, hasTrait, integerSize, typeOf } from "./descriptors";
import { wire } from "./wire";

/** Reads 1, 2, 4 or 8 bytes in the descriptor's byte order. */
@inline export function readUnsigned(descriptor: u32, at: usize, size: usize): u64 {
  const bigEndian = wire.bigEndian || hasTrait(descriptor, Trait.BigEndian);
  if (size == 1) return load<u8>(at);
  if (size == 2) return ordered16(at, bigEndian);
  return size == 4 ? ordered32(at, bigEndian) : ordered64(at, bigEndian);
}

/** The names of the bits that are set, then one number for those that have no name. */
function putFlags(key: string, descriptor: u32, value: u32): void {
  let unnamed: u32 = 0;
  beginArray(key);
  for (; value != 0; value &= value - 1) {
    const bit = ctz(value);
    const name = enumName(descriptor, bit);
    if (name.length > 0) putName(BARE, name);
    else unnamed |= 1 << bit;
  }
  if (unnamed != 0) putHex(BARE, unnamed, false);
  endArray();
}

/** Writes an integer of fixed width, whose size has been checked. */
export function putInteger(key: string, descriptor: u32, at: usize, inHex: bool): void {
  const type = typeOf(descriptor);
  const value = readUnsigned(descriptor, at, integerSize(type));
  if (type == AttributeType.S32) putInt(key, <i32>value);
  else if (type == AttributeType.S64) putInt64(key, value);
  else if (inHex) putHex(key, value, type == AttributeType.U64);
  else if (type == AttributeType.U64) putUint64(key, value);
  else if (hasTrait(descriptor, Trait.Flags)) putFlags(key, descriptor, <u32>value);
  else putEnum(key, enumName(descriptor, <u32>value), <u32>value);
}
