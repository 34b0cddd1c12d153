// A router whose MTU is too small answers with an ICMP error, which quotes the start of the packet that it dropped.
import { big16, big32 } from "../bytes";
import { Icmp, PacketMode } from "../generated/packet";
import { dissectIp } from "./network";
import { ADDRESS_SIZE, clearHeaders, keepAddresses, route, SOURCE } from "./route";
import { selection } from "./selection";

const ICMP_HEADER_SIZE: usize = 8;

/** The sender and the MTU of the error whose quote is being dissected. */
export const ROUTER = memory.data(<i32>ADDRESS_SIZE, 8);
export namespace tooBig {
  export let mtu: u32 = 0;
}

function dissectQuote(mtu: u32, at: usize, size: usize): void {
  if (selection.mode == PacketMode.Count || route.isQuoted) return;
  tooBig.mtu = mtu;
  keepAddresses();
  memory.copy(ROUTER, SOURCE, ADDRESS_SIZE);
  clearHeaders();
  route.isQuoted = true;
  dissectIp(at + ICMP_HEADER_SIZE, size - ICMP_HEADER_SIZE);
}

export function dissectIcmp(at: usize, size: usize): void {
  if (size < ICMP_HEADER_SIZE || load<u8>(at) != Icmp.Unreachable) return;
  if (load<u8>(at, 1) == Icmp.FragmentationNeeded) dissectQuote(big16(at + 6), at, size);
}

export function dissectIcmpv6(at: usize, size: usize): void {
  if (size >= ICMP_HEADER_SIZE && load<u8>(at) == Icmp.V6PacketTooBig) dissectQuote(big32(at + 4), at, size);
}
