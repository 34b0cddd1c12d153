// Remembers which PerfMgt agents have PortCountersExtended's error counters: the others can leave junk in their place.
import { identityOf, SOURCE } from "../packet/route";

export const enum Support {
  Unknown,
  Lacks,
  Has,
}

const SLOTS: usize = 65536;
/** Each slot is the upper part of an address's hash, with a `Support` in its lowest two bits. */
const AGENTS = memory.data(<i32>SLOTS * 4, 4);
let isInUse = false;

export function resetAgents(): void {
  if (isInUse) memory.fill(AGENTS, 0, SLOTS * 4);
  isInUse = false;
}


@inline function slotOf(identity: u64): usize {
  return AGENTS + ((<usize>identity % SLOTS) << 2);
}


@inline function tagOf(identity: u64): u32 {
  return (<u32>(identity >> 32)) & ~3;
}

export function rememberSender(support: Support): void {
  const identity = identityOf(SOURCE);
  store<u32>(slotOf(identity), tagOf(identity) | support);
  isInUse = true;
}

export function supportOfSender(): Support {
  const identity = identityOf(SOURCE),
    slot = load<u32>(slotOf(identity));
  return (slot & ~3) == tagOf(identity) ? slot & 3 : Support.Unknown;
}
