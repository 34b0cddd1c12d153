import { big16 } from "../bytes";
import { reserve, writeAscii, writeChar } from "./buffer";
import { writeDecimal, writeHex } from "./numbers";

export function writeIpv4(at: usize): void {
  for (let i: usize = 0; i < 4; i++) {
    if (i > 0) writeChar(".");
    writeDecimal(load<u8>(at + i));
  }
}

/** Writes an IPv6 address or a GID in the canonical form of RFC 5952. */
export function writeIpv6(at: usize): void {
  if (load<u64>(at) == 0 && load<u32>(at, 8) == 0xffff0000) {
    writeAscii("::ffff:");
    writeIpv4(at + 12);
    return;
  }
  let gapStart = -1,
    gapLength = 1;
  for (let group = 0, zeros = 0; group < 8; group++) {
    zeros = load<u16>(at + (group << 1)) == 0 ? zeros + 1 : 0;
    if (zeros > gapLength) {
      gapLength = zeros;
      gapStart = group - zeros + 1;
    }
  }
  for (let group = 0; group < 8; group++) {
    if (group == gapStart) {
      writeAscii("::");
      group += gapLength - 1;
      continue;
    }
    if (group > 0 && group != gapStart + gapLength) writeChar(":");
    writeHex(big16(at + (group << 1)), 1);
  }
}

/** Writes a MAC address, or one of any other length, as pairs of digits between colons. */
export function writeLinkAddress(at: usize, size: usize): void {
  reserve(size * 3);
  for (let i: usize = 0; i < size; i++) {
    if (i > 0) writeChar(":");
    writeHex(load<u8>(at + i), 2);
  }
}
