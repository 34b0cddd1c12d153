// The pcapng format (draft-ietf-opsawg-pcapng).
import { align4, ordered16, ordered32, ordered64 } from "../bytes";
import { Limit, Status } from "../generated/abi";
import { BlockOption, BlockType, FileMagic } from "../generated/packet";
import { dissectPacket } from "../packet/link";
import { NANOSECONDS_PER_SECOND, packet, setPacketTime } from "./packet";

/** The type, and the length at each end. */
const BLOCK_OVERHEAD: usize = 12;

// deno-lint-ignore no-unused-vars -- The linter misses that it is used as a type.
@unmanaged class Interface {
  offsetSeconds: i64;
  snapLength: u32;
  linkType: u16;
  /** Ticks are 10^-n seconds, or 2^-n with the top bit set. */
  resolution: u8;
}

const INTERFACES = memory.data(Limit.Interfaces * 16);
let interfaceCount: u32 = 0;
let bigEndian = false;


@inline function interfaceAt(id: u32): Interface {
  return changetype<Interface>(INTERFACES + (id << 4));
}

export function isPcapng(at: usize): bool {
  return load<u32>(at) == BlockType.SectionHeader;
}

function readSection(body: usize, size: usize): i32 {
  if (size < 16 || ordered16(body + 4, bigEndian) != 1) return Status.BadSection;
  interfaceCount = 0;
  return 0;
}

function readInterface(body: usize, size: usize): i32 {
  if (size < 8) return Status.BadBlockLength;
  if (interfaceCount == <u32>Limit.Interfaces) return Status.TooManyInterfaces;
  const described = interfaceAt(interfaceCount++);
  described.linkType = <u16>ordered16(body, bigEndian);
  described.snapLength = ordered32(body + 4, bigEndian);
  described.resolution = 6;
  described.offsetSeconds = 0;
  for (let at = body + 8, end = body + size; at + 4 <= end;) {
    const code = ordered16(at, bigEndian),
      length = <usize>ordered16(at + 2, bigEndian);
    if (code == BlockOption.End) break;
    if (at + 4 + length > end) return Status.BadBlockLength;
    if (code == BlockOption.TimeResolution && length == 1) described.resolution = load<u8>(at, 4);
    if (code == BlockOption.TimeOffset && length == 8) described.offsetSeconds = ordered64(at + 4, bigEndian);
    at += 4 + align4(length);
  }
  return 0;
}

function powerOfTen(exponent: u32): u64 {
  let power: u64 = 1;
  while (exponent--) power *= 10;
  return power;
}

function setTime(source: Interface, ticks: u64): void {
  let exponent = (<u32>source.resolution) & 0x7f;
  if (source.resolution & 0x80) {
    // Dropping what is finer than 2^-34 s keeps the product below within 64 bits.
    for (; exponent > 34; exponent--) ticks >>= 1;
    const fraction = ticks & (((<u64>1) << exponent) - 1);
    setPacketTime(
      (ticks >> exponent) + source.offsetSeconds,
      (fraction * NANOSECONDS_PER_SECOND) >> exponent,
      exponent > 19,
    );
  } else {
    for (; exponent > 9; exponent--) ticks /= 10;
    const perSecond = powerOfTen(exponent);
    setPacketTime(
      ticks / perSecond + source.offsetSeconds,
      (ticks % perSecond) * powerOfTen(9 - exponent),
      exponent > 6,
    );
  }
}

function readTimedPacket(body: usize, size: usize, isObsolete: bool): i32 {
  if (size < 20) return Status.BadBlockLength;
  const id = isObsolete ? ordered16(body, bigEndian) : ordered32(body, bigEndian);
  if (id >= interfaceCount) return Status.UnknownInterface;
  const captured = <usize>ordered32(body + 12, bigEndian);
  if (captured > size - 20) return Status.BadPacketLength;
  setTime(interfaceAt(id), ((<u64>ordered32(body + 4, bigEndian)) << 32) | ordered32(body + 8, bigEndian));
  packet.interfaceId = id;
  packet.isCut = <usize>ordered32(body + 16, bigEndian) > captured;
  dissectPacket(interfaceAt(id).linkType, body + 20, captured);
  return 0;
}

function readSimplePacket(body: usize, size: usize): i32 {
  if (size < 4) return Status.BadBlockLength;
  if (interfaceCount == 0) return Status.UnknownInterface;
  const source = interfaceAt(0),
    original = <usize>ordered32(body, bigEndian);
  const captured = source.snapLength == 0 ? original : min(original, <usize>source.snapLength);
  if (captured > size - 4) return Status.BadPacketLength;
  packet.hasTime = false;
  packet.interfaceId = 0;
  packet.isCut = original > captured;
  dissectPacket(source.linkType, body + 4, captured);
  return 0;
}

/** Returns the bytes used, 0 if the block is incomplete, or a negative `Status`. */
export function readPcapngBlock(at: usize, available: usize): i32 {
  if (available < BLOCK_OVERHEAD) return 0;
  if (isPcapng(at)) {
    const magic = load<u32>(at, 8);
    if (magic != FileMagic.PcapngByteOrder && bswap(magic) != FileMagic.PcapngByteOrder) return Status.BadSection;
    bigEndian = magic != FileMagic.PcapngByteOrder;
  }
  const length = <usize>ordered32(at + 4, bigEndian);
  if (length > <usize>Limit.Record) return Status.TooLarge;
  if (length < BLOCK_OVERHEAD || length % 4 != 0) return Status.BadBlockLength;
  if (available < length) return 0;
  if (<usize>ordered32(at + length - 4, bigEndian) != length) return Status.LengthsDiffer;

  const type = ordered32(at, bigEndian),
    body = at + 8,
    size = length - BLOCK_OVERHEAD;
  let status = 0;
  if (type == BlockType.EnhancedPacket || type == BlockType.ObsoletePacket)
    status = readTimedPacket(body, size, type == BlockType.ObsoletePacket);
  else if (type == BlockType.SimplePacket) status = readSimplePacket(body, size);
  else if (type == BlockType.InterfaceDescription) status = readInterface(body, size);
  else if (type == BlockType.SectionHeader) status = readSection(body, size);
  return status < 0 ? status : <i32>length;
}
