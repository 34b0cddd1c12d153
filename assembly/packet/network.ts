// Follows Ethernet, VLAN tags, IP and UDP down to RoCE.
import { big16, startsWith } from "../bytes";
import { Ethertype, IpProtocol, UdpPort } from "../generated/packet";
import { dissectIcmp, dissectIcmpv6 } from "./icmp";
import { dissectGlobalRoute, dissectTransport } from "./infiniband";
import { dissectMacControl } from "./pause";
import { addVantage, Carrier, route, setTrafficClass } from "./route";
import { transportTotals } from "./transport-totals";
import { dissectGre, dissectVxlan } from "./tunnels";

const ETHERNET_HEADER_SIZE: usize = 14;
const IPV4_HEADER_SIZE: usize = 20;
const IPV6_HEADER_SIZE: usize = 40;
const UDP_HEADER_SIZE: usize = 8;
const TCP_HEADER_SIZE: usize = 20;

function dissectUdp(at: usize, size: usize): void {
  if (size < UDP_HEADER_SIZE) return;
  const port = big16(at + 2);
  // The length leaves out Ethernet's padding and checksum. Offloads can leave it 0.
  const declared = <usize>big16(at + 4);
  const wireSize = (declared < UDP_HEADER_SIZE ? size : declared) - UDP_HEADER_SIZE;
  const captured = min(size - UDP_HEADER_SIZE, wireSize);
  if (port == UdpPort.RoceV2) {
    route.carrier = Carrier.RoceV2;
    route.sourcePort = big16(at);
    dissectTransport(at + UDP_HEADER_SIZE, captured, wireSize);
  } else if (port == UdpPort.Vxlan || port == UdpPort.LinuxVxlan) {
    dissectVxlan(at + UDP_HEADER_SIZE, captured);
  }
}

/** iWARP has no port of its own. Only the request and the reply that open a connection show what it is (RFC 5044). */
function dissectTcp(at: usize, size: usize): void {
  if (size < TCP_HEADER_SIZE || route.isQuoted) return;
  const headerSize = (<usize>(load<u8>(at, 12) >> 4)) << 2;
  if (headerSize < size && startsWith(at + headerSize, size - headerSize, "MPA ID Re")) transportTotals.iwarp++;
}


@inline function dissectIpPayload(protocol: u32, at: usize, size: usize): void {
  if (protocol == IpProtocol.Udp) dissectUdp(at, size);
  else if (protocol == IpProtocol.Gre) dissectGre(at, size);
  else if (protocol == IpProtocol.Tcp) dissectTcp(at, size);
  else if (protocol == IpProtocol.Icmp) dissectIcmp(at, size);
  else if (protocol == IpProtocol.Icmpv6) dissectIcmpv6(at, size);
}

function dissectIpv4(at: usize, size: usize): void {
  const headerSize = (<usize>(load<u8>(at) & 15)) << 2;
  if (headerSize < IPV4_HEADER_SIZE || size < headerSize) return;
  // Only the first fragment has the next header.
  if (big16(at + 6) & 0x1fff) return;
  route.global = at + 12;
  route.globalSize = 4;
  route.ipId = big16(at + 4);
  setTrafficClass(load<u8>(at, 1));
  addVantage(load<u8>(at, 8));
  dissectIpPayload(load<u8>(at, 9), at + headerSize, size - headerSize);
}


@inline function isIpv6Extension(next: u32): bool {
  return (
    next == IpProtocol.HopByHop ||
    next == IpProtocol.Routing ||
    next == IpProtocol.DestinationOptions ||
    next == IpProtocol.Fragment
  );
}

function dissectIpv6(at: usize, size: usize): void {
  if (size < IPV6_HEADER_SIZE) return;
  let next = <u32>load<u8>(at, 6);
  let offset = IPV6_HEADER_SIZE;
  while (isIpv6Extension(next)) {
    if (offset + 8 > size || (next == IpProtocol.Fragment && big16(at + offset + 2) >> 3 != 0)) return;
    const length: usize = next == IpProtocol.Fragment ? 8 : (<usize>load<u8>(at + offset, 1) + 1) << 3;
    next = load<u8>(at + offset);
    offset += length;
  }
  if (offset > size) return;
  route.global = at + 8;
  route.globalSize = 16;
  setTrafficClass((big16(at) >> 4) & 0xff);
  addVantage(load<u8>(at, 7));
  dissectIpPayload(next, at + offset, size - offset);
}

export function dissectIp(at: usize, size: usize): void {
  if (size < IPV4_HEADER_SIZE) return;
  const version = load<u8>(at) >> 4;
  if (version == 4) dissectIpv4(at, size);
  else if (version == 6) dissectIpv6(at, size);
}


@inline function isVlan(type: u32): bool {
  return type == Ethertype.Vlan || type == Ethertype.ProviderVlan || type == Ethertype.OldProviderVlan;
}

/** Dissects what follows an ethertype. Of several VLAN tags the innermost is reported. */
export function dissectEthertype(type: u32, at: usize, size: usize, sourceMac: usize = 0): void {
  for (; isVlan(type); at += 4, size -= 4) {
    if (size < 4) return;
    route.vlanTag = big16(at);
    addVantage(route.vlanTag);
    type = big16(at + 2);
  }
  if (type == Ethertype.Ipv4 || type == Ethertype.Ipv6) {
    dissectIp(at, size);
  } else if (type == Ethertype.RoceV1) {
    route.carrier = Carrier.RoceV1;
    dissectGlobalRoute(at, size);
  } else if (type == Ethertype.MacControl) {
    dissectMacControl(at, size, sourceMac);
  }
}

export function dissectEthernet(at: usize, size: usize): void {
  if (size < ETHERNET_HEADER_SIZE) return;
  addVantage(load<u64>(at));
  addVantage(load<u32>(at, 8));
  dissectEthertype(big16(at + 12), at + ETHERNET_HEADER_SIZE, size - ETHERNET_HEADER_SIZE, at + 6);
}
