// Hands each packet to the dissector of its link type (https://www.tcpdump.org/linktypes.html).
import { big16 } from "../bytes";
import { packet } from "../capture/packet";
import { countPacket } from "../capture/totals";
import { ErfFlag, ErfType, HardwareType, LinkType } from "../generated/packet";
import { dissectNetlink } from "../netlink/datagram";
import { dissectLocalRoute } from "./infiniband";
import { dissectEthernet, dissectEthertype, dissectIp } from "./network";
import { dissectNote } from "./note";
import { addVantage, clearRoute } from "./route";

const ERF_HEADER_SIZE: usize = 16;

function dissectCooked(hardware: u32, protocol: u32, at: usize, size: usize): void {
  if (hardware == HardwareType.Netlink) return dissectNetlink(protocol, at, size);
  // The first twelve bytes hold the direction, and the interface or the sender's link address.
  addVantage(load<u64>(packet.start));
  addVantage(load<u32>(packet.start, 8));
  dissectEthertype(protocol, at, size);
}

/** The record's own length is not read: ibdump's can exceed what it wrote. */
function dissectErf(at: usize, size: usize): void {
  if (size < ERF_HEADER_SIZE) return;
  const type = (<u32>load<u8>(at, 8)) & ~ErfFlag.HasExtension,
    wireSize = <usize>big16(at + 14);
  let offset = ERF_HEADER_SIZE;
  for (let flags = <u32>load<u8>(at, 8); flags & ErfFlag.HasExtension; offset += 8) {
    if (offset + 8 > size) return;
    flags = load<u8>(at + offset);
  }
  if (type == ErfType.Ethernet) offset += 2;
  if (offset > size) return;
  if (wireSize > size - offset) packet.isCut = true;
  if (type == ErfType.InfiniBand) dissectLocalRoute(at + offset, size - offset);
  else if (type == ErfType.Ethernet) dissectEthernet(at + offset, size - offset);
}

export function dissectPacket(linkType: u32, at: usize, size: usize): void {
  packet.frame++;
  countPacket(linkType);
  if (linkType == LinkType.Netlink) {
    if (size >= 16) dissectNetlink(big16(at + 14), at + 16, size - 16);
    return;
  }
  packet.start = at;
  packet.size = size;
  clearRoute();
  if (linkType == LinkType.Ethernet) {
    dissectEthernet(at, size);
  } else if (linkType == LinkType.LinuxCooked) {
    if (size >= 16) dissectCooked(big16(at + 2), big16(at + 14), at + 16, size - 16);
  } else if (linkType == LinkType.LinuxCookedV2) {
    if (size >= 20) dissectCooked(big16(at + 8), big16(at), at + 20, size - 20);
  } else if (
    linkType == LinkType.RawIp ||
    linkType == LinkType.OldRawIp ||
    linkType == LinkType.RawIpv4 ||
    linkType == LinkType.RawIpv6
  ) {
    dissectIp(at, size);
  } else if (linkType == LinkType.Erf) {
    dissectErf(at, size);
  } else if (linkType == LinkType.InfiniBand) {
    dissectLocalRoute(at, size);
  } else if (linkType == LinkType.ExportedPdu) {
    dissectNote(at, size);
  }
}
