// Follows Ethernet, VLAN tags, IP and UDP down to RoCE.
import { big16 } from "../bytes";
import { Ecn, Ethertype, IpProtocol, UdpPort } from "../generated/packet";
import { dissectGlobalRoute, dissectTransport } from "./infiniband";
import { Carrier, route } from "./route";

function dissectUdp(at: usize, size: usize): void {
  if (size < 8 || big16(at + 2) != UdpPort.RoceV2) return;
  // The length leaves out Ethernet's padding and checksum. Offloads can leave it 0.
  const declared = <usize>big16(at + 4);
  route.carrier = Carrier.RoceV2;
  dissectTransport(at + 8, (declared < 8 ? size : min(size, declared)) - 8);
}

function dissectIpv4(at: usize, size: usize): void {
  const headerSize = (<usize>(load<u8>(at) & 15)) << 2;
  if (headerSize < 20 || size < headerSize || load<u8>(at, 9) != IpProtocol.Udp) return;
  // Only the first fragment has the UDP header.
  if (big16(at + 6) & 0x1fff) return;
  route.global = at + 12;
  route.globalSize = 4;
  route.isCongested = (load<u8>(at, 1) & 3) == Ecn.CongestionExperienced;
  dissectUdp(at + headerSize, size - headerSize);
}

function dissectIpv6(at: usize, size: usize): void {
  if (size < 40) return;
  let next = <u32>load<u8>(at, 6),
    offset: usize = 40;
  while (
    next == IpProtocol.HopByHop ||
    next == IpProtocol.Routing ||
    next == IpProtocol.DestinationOptions ||
    next == IpProtocol.Fragment
  ) {
    if (offset + 8 > size || (next == IpProtocol.Fragment && big16(at + offset + 2) >> 3 != 0)) return;
    const length: usize = next == IpProtocol.Fragment ? 8 : (<usize>load<u8>(at + offset, 1) + 1) << 3;
    next = load<u8>(at + offset);
    offset += length;
  }
  if (next != IpProtocol.Udp || offset > size) return;
  route.global = at + 8;
  route.globalSize = 16;
  route.isCongested = ((load<u8>(at, 1) >> 4) & 3) == Ecn.CongestionExperienced;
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
  for (
    ;
    type == Ethertype.Vlan || type == Ethertype.ProviderVlan || type == Ethertype.OldProviderVlan;
    at += 4, size -= 4
  ) {
    if (size < 4) return;
    route.vlan = big16(at) & 0xfff;
    type = big16(at + 2);
  }
  if (type == Ethertype.Ipv4 || type == Ethertype.Ipv6) {
    dissectIp(at, size);
  } else if (type == Ethertype.RoceV1) {
    route.carrier = Carrier.RoceV1;
    dissectGlobalRoute(at, size);
  }
}

export function dissectEthernet(at: usize, size: usize): void {
  if (size >= 14) dissectEthertype(big16(at + 12), at + 14, size - 14);
}
