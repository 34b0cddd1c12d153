// What a capture holds of RoCE and InfiniBand, counted as it streams by.
import { putTally, tally } from "../capture/totals";
import { NakCode, SyndromeKind } from "../generated/packet";
import { Aeth } from "../generated/wire-fields";
import { beginObject, endObject } from "../output/structure";
import { putCount } from "../output/values";

const NAK_SLOTS: u32 = NakCode.NotReady + 1;
const OPCODES = memory.data(256 * 8);
const NAKS = memory.data(NAK_SLOTS * 8);

export namespace transportTotals {
  export let packets: u64 = 0;
  export let marked: u64 = 0;
  export let pauses: u64 = 0;
  /** The packets that open an iWARP connection. */
  export let iwarp: u64 = 0;
}

export function resetTransportTotals(): void {
  transportTotals.packets = transportTotals.marked = transportTotals.pauses = transportTotals.iwarp = 0;
  memory.fill(OPCODES, 0, 256 * 8);
  memory.fill(NAKS, 0, NAK_SLOTS * 8);
}

export function putTransportTotals(): void {
  beginObject("transport");
  putCount("packets", transportTotals.packets);
  putCount("ecn_marked", transportTotals.marked);
  putCount("pauses", transportTotals.pauses);
  putCount("iwarp", transportTotals.iwarp);
  putTally("opcodes", OPCODES, 256);
  putTally("naks", NAKS, NAK_SLOTS);
  endObject();
}


@inline export function countOpcode(opcode: u32): void {
  tally(OPCODES, opcode);
}

export function countAcknowledgement(aeth: usize): void {
  const kind = Aeth.readKind(aeth);
  if (kind == SyndromeKind.NotReady) tally(NAKS, NakCode.NotReady);
  else if (kind == SyndromeKind.Nak) tally(NAKS, Aeth.readCode(aeth));
}
