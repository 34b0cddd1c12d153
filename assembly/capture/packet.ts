import { LAST_SECOND } from "../output/time";

/** The packet that is being dissected. */
export namespace packet {
  export let frame: u64 = 0;
  /** Its bytes, from the link's header on. */
  export let start: usize = 0;
  export let size: usize = 0;
  /** Its interface in a pcapng section. */
  export let interfaceId: u32 = 0;
  export let hasTime = false;
  export let seconds: u64 = 0;
  export let nanoseconds: u32 = 0;
  export let hasNanoseconds = false;
  /** The capture kept only the first part of it. */
  export let isCut = false;
}

export const NANOSECONDS_PER_SECOND: u64 = 1000000000;

export function setPacketTime(seconds: u64, nanoseconds: u64, hasNanoseconds: bool): void {
  packet.seconds = seconds + nanoseconds / NANOSECONDS_PER_SECOND;
  packet.nanoseconds = <u32>(nanoseconds % NANOSECONDS_PER_SECOND);
  packet.hasNanoseconds = hasNanoseconds;
  packet.hasTime = seconds <= LAST_SECOND && packet.seconds <= LAST_SECOND;
}

/** Nanoseconds since 1970, which saturate in the year 2262. */
export function packetTime(): i64 {
  return packet.seconds >= 9223372036
    ? i64.MAX_VALUE
    : <i64>(packet.seconds * NANOSECONDS_PER_SECOND + packet.nanoseconds);
}
