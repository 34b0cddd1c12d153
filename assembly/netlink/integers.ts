import { AttributeType } from "../generated/netlink";
import { putEnum, putHex, putInt, putInt64, putUint64 } from "../output/values";
import { enumName, typeOf } from "./descriptors";
import { host32, host64 } from "./wire";

/** Writes an integer attribute's payload, whose size has been checked. */
export function putIntegerAttribute(key: string, descriptor: u32, at: usize, inHex: bool): void {
  const type = typeOf(descriptor);
  if (type == AttributeType.S32) return putInt(key, host32(at));
  if (type == AttributeType.S64) return putInt64(key, host64(at));
  if (type == AttributeType.U64) return inHex ? putHex(key, host64(at), true) : putUint64(key, host64(at));
  const value = type == AttributeType.U8 ? <u32>load<u8>(at) : host32(at);
  if (inHex) putHex(key, value, false);
  else putEnum(key, enumName(descriptor, value), value);
}
