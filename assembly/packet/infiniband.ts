// InfiniBand's routing and transport headers, which RoCE shares. MADs are decoded, and other packets go as selected.
import { big16 } from "../bytes";
import { packet } from "../capture/packet";
import { MAD_SIZE } from "../generated/mad";
import { IpProtocol, LinkNextHeader, Management, Opcode, PacketMode, RecordKind } from "../generated/packet";
import { Bth, Deth } from "../generated/wire-fields";
import { dissectMad } from "../mad/message";
import { ICRC_SIZE } from "./extensions";
import { listQuotedPacket, listTransportPacket } from "./list";
import { recordAddresses, recordQuotedPacket, recordTransportPacket } from "./records";
import { Carrier, keepAddresses, route, setTrafficClass } from "./route";
import { isQpWanted, resetSelection, selection } from "./selection";
import { countAcknowledgement, countOpcode, resetTransportTotals, transportTotals } from "./transport-totals";

export { putTransportTotals } from "./transport-totals";

const LRH_SIZE: usize = 8;
const GRH_SIZE: usize = 40;

export function resetTransport(): void {
  resetTransportTotals();
  resetSelection();
}

/** A MAD goes to QP 0 or 1, or after a redirection to any QP with the management Q_Key. */
function isMad(at: usize, size: usize): bool {
  if (Bth.readDestinationQp(at) <= <u32>Management.Qp) return true;
  return size >= Bth.END + 4 && Deth.readQkey(at + Bth.END) == Management.QKey;
}

function dissectManagementDatagram(at: usize, size: usize, wireSize: usize): void {
  route.psn = Bth.readPsn(at);
  keepAddresses();
  // A switch cuts what it mirrors, and the file then takes the packet for whole.
  if (route.tunnelDepth > 0 && size < wireSize) packet.isCut = true;
  const headers = min(size, Bth.END + Deth.END);
  let payload = size - headers;
  // What ends a whole packet is its CRC, not more of a short MAD.
  if (payload < MAD_SIZE && !packet.isCut) payload -= min(payload, ICRC_SIZE);
  if (selection.mode == PacketMode.Record) recordAddresses(RecordKind.Mad);
  if (isQpWanted(Bth.readDestinationQp(at), -1)) dissectMad(at + headers, min(payload, MAD_SIZE));
}

/** `size` bytes were captured of the `wireSize` from the base transport header to the end of the invariant CRC. */
export function dissectTransport(at: usize, size: usize, wireSize: usize): void {
  if (route.isQuoted) {
    if (selection.mode == PacketMode.Record) recordQuotedPacket(at, size, wireSize);
    else listQuotedPacket(at, size, wireSize);
    return;
  }
  if (size < Bth.END) return;
  const opcode = Bth.readOpcode(at);
  transportTotals.packets++;
  if (Bth.readFecn(at)) route.isCongested = true;
  if (route.isCongested) transportTotals.marked++;
  if (opcode == Opcode.UdSendOnly && isMad(at, size)) return dissectManagementDatagram(at, size, wireSize);
  countOpcode(opcode);
  if ((opcode == Opcode.RcAcknowledge || opcode == Opcode.XrcAcknowledge) && size > Bth.END) {
    countAcknowledgement(at + Bth.END);
  }
  if (selection.mode == PacketMode.Record) recordTransportPacket(at, size, wireSize);
  else if (selection.mode == PacketMode.List) listTransportPacket(at, size, wireSize);
}

export function dissectGlobalRoute(at: usize, size: usize): void {
  if (size < GRH_SIZE || load<u8>(at, 6) != IpProtocol.InfiniBandTransport) return;
  route.global = at + 8;
  route.globalSize = 16;
  setTrafficClass((big16(at) >> 4) & 0xff);
  // Only RoCE v2 has ECN. Here those two bits belong to the traffic class.
  route.isCongested = false;
  const declared = <usize>big16(at + 4);
  dissectTransport(at + GRH_SIZE, size - GRH_SIZE, declared < Bth.END ? size - GRH_SIZE : declared);
}

export function dissectLocalRoute(at: usize, size: usize): void {
  if (size < LRH_SIZE) return;
  route.carrier = Carrier.InfiniBand;
  route.local = at;
  // The length counts words up to the invariant CRC, and leaves out the link's own CRC and any padding.
  const declared = (<usize>(big16(at + 4) & 0x7ff)) << 2;
  const wireSize = (declared < LRH_SIZE + Bth.END ? size : declared) - LRH_SIZE;
  const captured = min(size - LRH_SIZE, wireSize);
  const next = (<u32>load<u8>(at, 1)) & 3;
  if (next == LinkNextHeader.GlobalRoute) dissectGlobalRoute(at + LRH_SIZE, captured);
  else if (next == LinkNextHeader.Transport) dissectTransport(at + LRH_SIZE, captured, wireSize);
}
