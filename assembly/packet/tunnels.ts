// Opens GRE, ERSPAN and VXLAN. What is reported of a packet afterwards is that of its innermost headers.
import { ErspanFrameType, Ethertype } from "../generated/packet";
import { Erspan2, Erspan3, Gre, Vxlan } from "../generated/wire-fields";
import { dissectEthernet, dissectEthertype, dissectIp } from "./network";
import { addVantage, clearHeaders, route } from "./route";

/** A mirror of an overlay is two deep. The limit keeps a hostile packet from exhausting the stack. */
const MAX_TUNNEL_DEPTH = 8;
const ERSPAN3_SUBHEADER_SIZE: usize = 8;
/** Its fields are not read. The size is the one that SONiC's Everflow tests expect. */
const SPECTRUM_HEADER_SIZE: usize = 22;

/** Returns false if the packet inside is not to be read. */
function enterTunnel(name: string): bool {
  if (route.tunnelDepth++ == MAX_TUNNEL_DEPTH) return false;
  // The sender of the outer packet is the switch that mirrored the inner one, or the tunnel's end.
  addVantage(load<u32>(route.global + route.globalSize - 4));
  clearHeaders();
  route.tunnel = name;
  return true;
}

/** A mark on a mirrored copy says nothing of the original. */
function enterMirror(): bool {
  route.isCongested = false;
  return enterTunnel("erspan");
}

function dissectErspan2(at: usize, size: usize): void {
  if (size < Erspan2.END || !enterMirror()) return;
  addVantage((Erspan2.readSession(at) << 20) | Erspan2.readIndex(at));
  dissectEthernet(at + Erspan2.END, size - Erspan2.END);
}

function dissectErspan3(at: usize, size: usize): void {
  if (size < Erspan3.END) return;
  const headerSize = Erspan3.END + (Erspan3.readHasSubheader(at) ? ERSPAN3_SUBHEADER_SIZE : 0);
  if (size < headerSize || !enterMirror()) return;
  addVantage((Erspan3.readSession(at) << 1) | Erspan3.readIsEgress(at));
  const frameType = Erspan3.readFrameType(at);
  if (frameType == ErspanFrameType.Ethernet) dissectEthernet(at + headerSize, size - headerSize);
  else if (frameType == ErspanFrameType.Ip) dissectIp(at + headerSize, size - headerSize);
}

export function dissectGre(at: usize, size: usize): void {
  if (size < Gre.END || Gre.readVersion(at) != 0 || Gre.readHasRouting(at)) return;
  const headerSize = Gre.END + 4 * <usize>(Gre.readHasChecksum(at) + Gre.readHasKey(at) + Gre.readHasSequence(at));
  if (size < headerSize) return;
  const protocol = Gre.readProtocol(at);
  const inner = at + headerSize;
  const innerSize = size - headerSize;
  if (protocol == Ethertype.Erspan3) {
    dissectErspan3(inner, innerSize);
  } else if (protocol == Ethertype.Erspan) {
    // Type I has no header of its own, and is told from type II by the lack of a sequence number.
    if (Gre.readHasSequence(at)) dissectErspan2(inner, innerSize);
    else if (enterMirror()) dissectEthernet(inner, innerSize);
  } else if (protocol == Ethertype.SpectrumMirror) {
    if (innerSize < SPECTRUM_HEADER_SIZE || !enterMirror()) return;
    dissectEthernet(inner + SPECTRUM_HEADER_SIZE, innerSize - SPECTRUM_HEADER_SIZE);
  } else if (enterTunnel("gre")) {
    if (protocol == Ethertype.Bridged) dissectEthernet(inner, innerSize);
    else dissectEthertype(protocol, inner, innerSize);
  }
}

export function dissectVxlan(at: usize, size: usize): void {
  if (size < Vxlan.END || !Vxlan.readHasVni(at) || !enterTunnel("vxlan")) return;
  addVantage(Vxlan.readVni(at));
  dissectEthernet(at + Vxlan.END, size - Vxlan.END);
}
