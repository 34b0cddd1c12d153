// The classic pcap format (draft-ietf-opsawg-pcap), and the variant with 24-byte record headers.
import { ordered32 } from "../bytes";
import { Limit, Status } from "../generated/abi";
import { FileMagic } from "../generated/packet";
import { dissectPacket } from "../packet/link";
import { packet, setPacketTime } from "./packet";

const FILE_HEADER_SIZE: usize = 24;

let bigEndian = false,
  inNanoseconds = false;
let recordHeaderSize: usize = 0;
let linkType: u32 = 0;

function isMagic(word: u32): bool {
  return word == FileMagic.PcapMicroseconds || word == FileMagic.PcapNanoseconds || word == FileMagic.PcapModified;
}

export function isPcap(at: usize): bool {
  return isMagic(load<u32>(at)) || isMagic(bswap(load<u32>(at)));
}

export function readPcapHeader(at: usize, available: usize): i32 {
  if (available < FILE_HEADER_SIZE) return 0;
  bigEndian = !isMagic(load<u32>(at));
  const magic = ordered32(at, bigEndian);
  inNanoseconds = magic == FileMagic.PcapNanoseconds;
  recordHeaderSize = magic == FileMagic.PcapModified ? 24 : 16;
  // The upper half describes the frame check sequence.
  linkType = ordered32(at + 20, bigEndian) & 0xffff;
  return <i32>FILE_HEADER_SIZE;
}

/** Returns the bytes used, 0 if the record is incomplete, or a negative `Status`. */
export function readPcapRecord(at: usize, available: usize): i32 {
  if (available < recordHeaderSize) return 0;
  const size = <usize>ordered32(at + 8, bigEndian);
  if (size > <usize>Limit.Record) return Status.TooLarge;
  if (available < recordHeaderSize + size) return 0;
  const originalSize = <usize>ordered32(at + 12, bigEndian);
  // A crash can leave a file's tail zeroed, which would otherwise read as countless empty packets.
  if (size == 0 && originalSize == 0 && load<u64>(at) == 0) return Status.BadPacketLength;
  const fraction = <u64>ordered32(at + 4, bigEndian);
  setPacketTime(ordered32(at, bigEndian), inNanoseconds ? fraction : fraction * 1000, inNanoseconds);
  packet.isCut = originalSize > size;
  dissectPacket(linkType, at + recordHeaderSize, size);
  return <i32>(recordHeaderSize + size);
}
