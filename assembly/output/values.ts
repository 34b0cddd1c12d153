// One function for each kind of value. Keys and names are constant ASCII strings.
import { Format, Tag } from "../generated/abi";
import { writeIpv4, writeIpv6, writeLinkAddress } from "./addresses";
import { out, writeAscii, writeRaw, writeWord } from "./buffer";
import { writeDecimal, writeHex, writeHexBytes, writeSignedDecimal } from "./numbers";
import { Escaping, writeEscaped } from "./strings";
import { BARE, beginMember, beginText, endMember, endText, isForPrograms, sink } from "./structure";

function putInteger(key: string, value: u64, tag: Tag): void {
  if (!beginMember(key, tag)) return;
  if (sink.format == Format.Index) {
    store<u64>(out.cursor, tag == Tag.Float ? reinterpret<u64>(<f64>value) : value);
    out.cursor += tag == Tag.Uint || tag == Tag.Int ? 4 : 8;
  } else if (tag == Tag.Int || tag == Tag.Int64) {
    writeSignedDecimal(value);
  } else {
    writeDecimal(value);
  }
  endMember();
}

export function putUint(key: string, value: u32): void {
  putInteger(key, value, Tag.Uint);
}

export function putInt(key: string, value: i32): void {
  putInteger(key, <i64>value, Tag.Int);
}

/** A `bigint` in JavaScript. */
export function putUint64(key: string, value: u64): void {
  putInteger(key, value, Tag.Uint64);
}

export function putInt64(key: string, value: i64): void {
  putInteger(key, value, Tag.Int64);
}

/** A count of the core's own, which can pass 2^32 but not 2^53: a `number` in JavaScript. */
export function putCount(key: string, value: u64): void {
  putInteger(key, value, Tag.Float);
}

/** A string such as "0x00ff" in every format. */
export function putHexString(key: string, value: u64, digits: i32): void {
  if (!beginText(key)) return;
  writeAscii("0x");
  writeHex(value, digits);
  endText();
}

/** A number for programs, and hexadecimal for people. */
export function putHex(key: string, value: u64, is64: bool): void {
  if (isForPrograms()) putInteger(key, value, is64 ? Tag.Uint64 : Tag.Uint);
  else putHexString(key, value, 1);
}

function putConstant(key: string, tag: Tag, text: string): void {
  if (!beginMember(key, tag) || sink.format == Format.Index) return;
  writeAscii(text);
  endMember();
}

export function putBool(key: string, value: bool): void {
  putConstant(key, value ? Tag.True : Tag.False, value ? "true" : "false");
}

export function putNull(key: string): void {
  putConstant(key, Tag.Null, isForPrograms() ? "null" : "-");
}

export function putName(key: string, name: string): void {
  if (sink.format == Format.Index) {
    if (beginMember(key, Tag.Name)) writeWord(changetype<u32>(name));
  } else if (beginText(key)) {
    writeAscii(name);
    endText();
  }
}

/** The name where there is one, else the number. */
export function putEnum(key: string, name: string, value: u32): void {
  if (name.length > 0) putName(key, name);
  else putUint(key, value);
}

/** For the values that start a line: JSON and the index give them this key, and text formats none. */
export function headline(key: string): string {
  return isForPrograms() ? key : BARE;
}

/** A string from outside. */
export function putText(key: string, at: usize, size: usize): void {
  if (!beginText(key)) return;
  const isJson = sink.format == Format.Json;
  writeEscaped(at, size, isJson ? Escaping.Json : isForPrograms() ? Escaping.InvalidBytes : Escaping.Terminal);
  endText();
}

/** A `Uint8Array` in JavaScript, and hexadecimal digits elsewhere. */
export function putBytes(key: string, at: usize, size: usize): void {
  if (!beginText(key, Tag.Bytes)) return;
  if (sink.format == Format.Index) writeRaw(at, size);
  else writeHexBytes(at, size);
  endText();
}

export function putIpv4(key: string, at: usize): void {
  if (!beginText(key)) return;
  writeIpv4(at);
  endText();
}

export function putIpv6(key: string, at: usize): void {
  if (!beginText(key)) return;
  writeIpv6(at);
  endText();
}

export function putLinkAddress(key: string, at: usize, size: usize): void {
  if (!beginText(key)) return;
  writeLinkAddress(at, size);
  endText();
}
