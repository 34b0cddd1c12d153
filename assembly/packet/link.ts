// Hands each packet to the dissector of its link type (https://www.tcpdump.org/linktypes.html).
import { big16 } from "../bytes";
import { packet } from "../capture/packet";
import { countPacket } from "../capture/totals";
import { dissectNetlink } from "../netlink/datagram";
import { dissectLocalRoute } from "./infiniband";
import { dissectEthernet, dissectEthertype, dissectIp } from "./network";
import { dissectNote } from "./note";
import { clearRoute } from "./route";

const ETHERNET: u32 = 1,
  OLD_RAW_IP: u32 = 12,
  RAW_IP: u32 = 101,
  LINUX_COOKED: u32 = 113,
  ERF: u32 = 197;
const RAW_IPV4: u32 = 228,
  RAW_IPV6: u32 = 229,
  INFINIBAND: u32 = 247,
  EXPORTED_PDU: u32 = 252,
  NETLINK: u32 = 253;
const LINUX_COOKED_V2: u32 = 276;
const HARDWARE_NETLINK: u32 = 824;
const ERF_HEADER_SIZE: usize = 16,
  ERF_ETHERNET: u32 = 2,
  ERF_INFINIBAND: u32 = 21,
  ERF_MORE: u32 = 0x80;

function dissectCooked(hardware: u32, protocol: u32, at: usize, size: usize): void {
  if (hardware == HARDWARE_NETLINK) dissectNetlink(protocol, at, size);
  else dissectEthertype(protocol, at, size);
}

/** The record's own length is not read: ibdump's can exceed what it wrote. */
function dissectErf(at: usize, size: usize): void {
  if (size < ERF_HEADER_SIZE) return;
  const type = (<u32>load<u8>(at, 8)) & ~ERF_MORE,
    wireSize = <usize>big16(at + 14);
  let offset = ERF_HEADER_SIZE;
  for (let flags = <u32>load<u8>(at, 8); flags & ERF_MORE; offset += 8) {
    if (offset + 8 > size) return;
    flags = load<u8>(at + offset);
  }
  if (type == ERF_ETHERNET) offset += 2;
  if (offset > size) return;
  if (wireSize > size - offset) packet.isCut = true;
  if (type == ERF_INFINIBAND) dissectLocalRoute(at + offset, size - offset);
  else if (type == ERF_ETHERNET) dissectEthernet(at + offset, size - offset);
}

export function dissectPacket(linkType: u32, at: usize, size: usize): void {
  packet.frame++;
  countPacket(linkType);
  if (linkType == NETLINK) {
    if (size >= 16) dissectNetlink(big16(at + 14), at + 16, size - 16);
    return;
  }
  clearRoute();
  if (linkType == ETHERNET) {
    dissectEthernet(at, size);
  } else if (linkType == LINUX_COOKED) {
    if (size >= 16) dissectCooked(big16(at + 2), big16(at + 14), at + 16, size - 16);
  } else if (linkType == LINUX_COOKED_V2) {
    if (size >= 20) dissectCooked(big16(at + 8), big16(at), at + 20, size - 20);
  } else if (linkType == RAW_IP || linkType == OLD_RAW_IP || linkType == RAW_IPV4 || linkType == RAW_IPV6) {
    dissectIp(at, size);
  } else if (linkType == ERF) {
    dissectErf(at, size);
  } else if (linkType == INFINIBAND) {
    dissectLocalRoute(at, size);
  } else if (linkType == EXPORTED_PDU) {
    dissectNote(at, size);
  }
}
