// Hands each packet to the dissector of its link type (https://www.tcpdump.org/linktypes.html).
import { big16 } from "../bytes";
import { packet } from "../capture/packet";
import { countPacket } from "../capture/totals";
import { dissectNetlink } from "../netlink/datagram";
import { dissectNote } from "./note";

const LINUX_COOKED: u32 = 113, EXPORTED_PDU: u32 = 252, NETLINK: u32 = 253, LINUX_COOKED_V2: u32 = 276;
const HARDWARE_NETLINK: u32 = 824;

export function dissectPacket(linkType: u32, at: usize, size: usize): void {
  packet.frame++;
  countPacket(linkType);
  if (linkType == NETLINK || linkType == LINUX_COOKED) {
    if (size < 16) return;
    if (linkType == NETLINK || big16(at + 2) == HARDWARE_NETLINK) dissectNetlink(big16(at + 14), at + 16, size - 16);
  } else if (linkType == LINUX_COOKED_V2) {
    if (size < 20) return;
    if (big16(at + 8) == HARDWARE_NETLINK) dissectNetlink(big16(at), at + 20, size - 20);
  } else if (linkType == EXPORTED_PDU) {
    dissectNote(at, size);
  }
}
