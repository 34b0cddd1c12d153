// Where the packet that is being dissected comes from and goes to.
import { big16 } from "../bytes";
import { packet } from "../capture/packet";
import { Ecn } from "../generated/packet";
import { writeIpv4, writeIpv6 } from "../output/addresses";
import { writeAscii } from "../output/buffer";
import { writeDecimal } from "../output/numbers";
import { BARE, beginText, endText, isForPrograms } from "../output/structure";
import { headline, putName, putUint } from "../output/values";

export const enum Carrier {
  None,
  InfiniBand,
  RoceV1,
  RoceV2,
}

/** Most packets are only counted, so this points into the headers and nothing is copied. */
export namespace route {
  export let carrier: Carrier = Carrier.None;
  /** The Local Routing Header, or 0. */
  export let local: usize = 0;
  /** The source's IP address or GID, which the destination's follows. Its size is 0 if there is none. */
  export let global: usize = 0;
  export let globalSize: usize = 0;
  /** The innermost tag with its priority, or -1. The next three are also -1 where the packet lacks them. */
  export let vlanTag: i32 = -1;
  /** The DSCP above the two ECN bits. */
  export let trafficClass: i32 = -1;
  export let ipId: i32 = -1;
  export let sourcePort: i32 = -1;
  export let isCongested = false;
  export let psn: u32 = 0;
  /** The name of the innermost tunnel, or "". */
  export let tunnel = "";
  export let tunnelDepth = 0;
  /** The headers are those that an ICMP error quotes. */
  export let isQuoted = false;
  /** A hash of all that differs between two sightings of one packet. */
  export let vantage: u64 = 0;
}

/** Forgets the headers so far, before those of a packet inside another. */
@inline export function clearHeaders(): void {
  route.carrier = Carrier.None;
  route.local = route.globalSize = 0;
  route.vlanTag = route.trafficClass = route.ipId = route.sourcePort = -1;
}


@inline export function clearRoute(): void {
  clearHeaders();
  route.isCongested = route.isQuoted = false;
  route.tunnel = "";
  route.tunnelDepth = 0;
  route.vantage = packet.interfaceId;
}


@inline export function addVantage(word: u64): void {
  route.vantage = (rotl<u64>(route.vantage, 29) ^ word) * 0x9e3779b97f4a7c15;
}

/** A tunnel passes a mark on its outer header to the packet inside, so a mark is never taken back here. */
@inline export function setTrafficClass(trafficClass: u32): void {
  route.trafficClass = trafficClass;
  if ((trafficClass & 3) == Ecn.CongestionExperienced) route.isCongested = true;
}

/** An address that outlives its packet: 16 bytes of IP address or GID, their count, and the LID. */
export const ADDRESS_SIZE: usize = 24;
const COUNT_OFFSET: usize = 16,
  LID_OFFSET: usize = 20;
export const SOURCE = memory.data(<i32>ADDRESS_SIZE, 8),
  DESTINATION = memory.data(<i32>ADDRESS_SIZE, 8);

/** The bytes of its IP address or GID: 0, 4 or 16. */
@inline export function addressSize(address: usize): usize {
  return load<u32>(address, COUNT_OFFSET);
}

function keepAddress(address: usize, global: usize, lidOffset: usize): void {
  memory.fill(address, 0, ADDRESS_SIZE);
  memory.copy(address, global, route.globalSize);
  store<u32>(address, route.globalSize, COUNT_OFFSET);
  if (route.local) store<u32>(address, big16(route.local + lidOffset), LID_OFFSET);
}

/** Fills `SOURCE` and `DESTINATION`. */
export function keepAddresses(): void {
  keepAddress(SOURCE, route.global, 6);
  keepAddress(DESTINATION, route.global + route.globalSize, 2);
}

export function hashOf(hash: u64, word: u64): u64 {
  hash = (hash ^ word ^ 0x2545f4914f6cdd1d) * 0x9e3779b97f4a7c15;
  hash = (hash ^ (hash >> 32)) * 0x9e3779b97f4a7c15;
  return hash ^ (hash >> 32);
}

/** A hash of an address. The LID counts alone where there is one, since only one side may send a global header. */
export function identityOf(address: usize): u64 {
  const lid = load<u32>(address, LID_OFFSET);
  return lid ? hashOf(0, lid) : hashOf(hashOf(1, load<u64>(address)), load<u64>(address, 8));
}

export function putAddress(key: string, address: usize): void {
  if (!beginText(key)) return;
  const size = addressSize(address);
  if (size == 4) {
    writeIpv4(address);
  } else if (size == 16) {
    writeIpv6(address);
  } else {
    writeAscii("lid:");
    writeDecimal(load<u32>(address, LID_OFFSET));
  }
  endText();
}

export function putRoute(): void {
  if (route.carrier == Carrier.None) return;
  putAddress(headline("source"), SOURCE);
  if (!isForPrograms()) putName(BARE, ">");
  putAddress(headline("destination"), DESTINATION);
  if (route.vlanTag >= 0) putUint("vlan", route.vlanTag & 0xfff);
  if (route.tunnel.length > 0) putName("tunnel", route.tunnel);
  if (!isForPrograms()) return;
  putName(
    "carrier",
    route.carrier == Carrier.RoceV2 ? "roce_v2" : route.carrier == Carrier.RoceV1 ? "roce_v1" : "infiniband",
  );
  if (!route.local) return;
  putUint("source_lid", load<u32>(SOURCE, LID_OFFSET));
  putUint("destination_lid", load<u32>(DESTINATION, LID_OFFSET));
}
