// InfiniBand's routing and transport headers, which RoCE shares. MADs are decoded, and other packets counted.
import { big16, big32 } from "../bytes";
import { packet } from "../capture/packet";
import { putTally, tally } from "../capture/totals";
import { MAD_SIZE } from "../generated/mad";
import { IpProtocol, LinkNextHeader, Management, NakCode, Opcode, SyndromeKind } from "../generated/packet";
import { dissectMad } from "../mad/message";
import { beginObject, endObject } from "../output/structure";
import { putCount } from "../output/values";
import { Carrier, keepAddresses, route } from "./route";

const LOCAL_HEADER_SIZE: usize = 8,
  GLOBAL_HEADER_SIZE: usize = 40,
  TRANSPORT_HEADER_SIZE: usize = 12;
const DATAGRAM_HEADER_SIZE: usize = 8,
  CRC_SIZE: usize = 4;
const FORWARD_CONGESTION: u32 = 0x80;

const NAK_SLOTS: u32 = NakCode.NotReady + 1;
const OPCODES = memory.data(256 * 8),
  NAKS = memory.data(NAK_SLOTS * 8);
let packets: u64 = 0,
  marked: u64 = 0;

export function resetTransport(): void {
  packets = marked = 0;
  memory.fill(OPCODES, 0, 256 * 8);
  memory.fill(NAKS, 0, NAK_SLOTS * 8);
}

export function putTransportTotals(): void {
  beginObject("transport");
  putCount("packets", packets);
  putCount("ecn_marked", marked);
  putTally("opcodes", OPCODES, 256);
  putTally("naks", NAKS, NAK_SLOTS);
  endObject();
}

function countAcknowledgement(syndrome: u32): void {
  const kind = (syndrome >> 5) & 3;
  if (kind == SyndromeKind.NotReady) tally(NAKS, NakCode.NotReady);
  else if (kind == SyndromeKind.Nak) tally(NAKS, syndrome & 31);
}

/** A MAD goes to QP 0 or 1, or after a redirection to any QP with the management Q_Key. */
function isMad(at: usize, size: usize): bool {
  if ((big32(at + 4) & 0xffffff) <= <u32>Management.Qp) return true;
  return size >= TRANSPORT_HEADER_SIZE + 4 && big32(at + TRANSPORT_HEADER_SIZE) == Management.QKey;
}

function dissectDatagram(at: usize, size: usize): void {
  route.psn = big32(at + 8) & 0xffffff;
  keepAddresses();
  const headers = min(size, TRANSPORT_HEADER_SIZE + DATAGRAM_HEADER_SIZE);
  let payload = size - headers;
  // What ends a whole packet is its CRC, not more of a short MAD.
  if (payload < MAD_SIZE && !packet.isCut) payload -= min(payload, CRC_SIZE);
  dissectMad(at + headers, min(payload, MAD_SIZE));
}

export function dissectTransport(at: usize, size: usize): void {
  if (size < TRANSPORT_HEADER_SIZE) return;
  const opcode = <u32>load<u8>(at);
  packets++;
  if (route.isCongested || (load<u8>(at, 4) & FORWARD_CONGESTION) != 0) marked++;
  if (opcode == Opcode.UdSendOnly && isMad(at, size)) return dissectDatagram(at, size);
  tally(OPCODES, opcode);
  if ((opcode == Opcode.RcAcknowledge || opcode == Opcode.XrcAcknowledge) && size > TRANSPORT_HEADER_SIZE) {
    countAcknowledgement(load<u8>(at + TRANSPORT_HEADER_SIZE));
  }
}

export function dissectGlobalRoute(at: usize, size: usize): void {
  if (size < GLOBAL_HEADER_SIZE || load<u8>(at, 6) != IpProtocol.InfiniBandTransport) return;
  route.global = at + 8;
  route.globalSize = 16;
  dissectTransport(at + GLOBAL_HEADER_SIZE, size - GLOBAL_HEADER_SIZE);
}

export function dissectLocalRoute(at: usize, size: usize): void {
  if (size < LOCAL_HEADER_SIZE) return;
  route.carrier = Carrier.InfiniBand;
  route.local = at;
  // The length counts words up to the invariant CRC, and leaves out the link's own CRC and any padding.
  const declared = (<usize>(big16(at + 4) & 0x7ff)) << 2,
    next = (<u32>load<u8>(at, 1)) & 3;
  if (declared >= LOCAL_HEADER_SIZE + TRANSPORT_HEADER_SIZE) size = min(size, declared);
  if (next == LinkNextHeader.GlobalRoute) dissectGlobalRoute(at + LOCAL_HEADER_SIZE, size - LOCAL_HEADER_SIZE);
  else if (next == LinkNextHeader.Transport) dissectTransport(at + LOCAL_HEADER_SIZE, size - LOCAL_HEADER_SIZE);
}
