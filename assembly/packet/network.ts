// Follows Ethernet, VLAN tags, IP and UDP down to RoCE.
import { big16 } from "../bytes";
import { dissectGlobalRoute, dissectTransport } from "./infiniband";
import { Carrier, route } from "./route";

const IPV4: u32 = 0x0800,
  IPV6: u32 = 0x86dd,
  ROCE_V1: u32 = 0x8915;
const VLAN: u32 = 0x8100,
  PROVIDER_VLAN: u32 = 0x88a8,
  OLD_PROVIDER_VLAN: u32 = 0x9100;
const HOP_BY_HOP: u32 = 0,
  UDP: u32 = 17,
  ROUTING: u32 = 43,
  FRAGMENT: u32 = 44,
  DESTINATION_OPTIONS: u32 = 60;
const ROCE_PORT: u32 = 4791,
  CONGESTION_EXPERIENCED: u32 = 3;

function dissectUdp(at: usize, size: usize): void {
  if (size < 8 || big16(at + 2) != ROCE_PORT) return;
  // The length leaves out Ethernet's padding and checksum. Offloads can leave it 0.
  const declared = <usize>big16(at + 4);
  route.carrier = Carrier.RoceV2;
  dissectTransport(at + 8, (declared < 8 ? size : min(size, declared)) - 8);
}

function dissectIpv4(at: usize, size: usize): void {
  const headerSize = (<usize>(load<u8>(at) & 15)) << 2;
  if (headerSize < 20 || size < headerSize || load<u8>(at, 9) != UDP) return;
  // Only the first fragment has the UDP header.
  if (big16(at + 6) & 0x1fff) return;
  route.global = at + 12;
  route.globalSize = 4;
  route.isCongested = (load<u8>(at, 1) & 3) == CONGESTION_EXPERIENCED;
  dissectUdp(at + headerSize, size - headerSize);
}

function dissectIpv6(at: usize, size: usize): void {
  if (size < 40) return;
  let next = <u32>load<u8>(at, 6),
    offset: usize = 40;
  while (next == HOP_BY_HOP || next == ROUTING || next == DESTINATION_OPTIONS || next == FRAGMENT) {
    if (offset + 8 > size || (next == FRAGMENT && big16(at + offset + 2) >> 3 != 0)) return;
    const length: usize = next == FRAGMENT ? 8 : (<usize>load<u8>(at + offset, 1) + 1) << 3;
    next = load<u8>(at + offset);
    offset += length;
  }
  if (next != UDP || offset > size) return;
  route.global = at + 8;
  route.globalSize = 16;
  route.isCongested = ((load<u8>(at, 1) >> 4) & 3) == CONGESTION_EXPERIENCED;
  dissectUdp(at + offset, size - offset);
}

export function dissectIp(at: usize, size: usize): void {
  if (size < 20) return;
  const version = load<u8>(at) >> 4;
  if (version == 4) dissectIpv4(at, size);
  else if (version == 6) dissectIpv6(at, size);
}

/** Dissects what follows an ethertype. Of several VLAN tags the innermost is reported. */
export function dissectEthertype(type: u32, at: usize, size: usize): void {
  for (; type == VLAN || type == PROVIDER_VLAN || type == OLD_PROVIDER_VLAN; at += 4, size -= 4) {
    if (size < 4) return;
    route.vlan = big16(at) & 0xfff;
    type = big16(at + 2);
  }
  if (type == IPV4 || type == IPV6) {
    dissectIp(at, size);
  } else if (type == ROCE_V1) {
    route.carrier = Carrier.RoceV1;
    dissectGlobalRoute(at, size);
  }
}

export function dissectEthernet(at: usize, size: usize): void {
  if (size >= 14) dissectEthertype(big16(at + 12), at + 14, size - 14);
}
