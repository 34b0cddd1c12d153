// Decides what becomes of the packets that hold no MAD.
import { filtersDevices, isCommandWanted, isTimeWanted } from "../capture/filter";
import { packet } from "../capture/packet";
import { totals } from "../capture/totals";
import { PacketMode } from "../generated/packet";

export const NO_QP = -1;

export namespace selection {
  export let mode: i32 = PacketMode.Count;
  /** With `PacketMode.List`: the only QP and the only frame that are listed, unless they are `NO_QP` and 0. */
  export let qp: i32 = NO_QP;
  export let frame: u32 = 0;
}

export function resetSelection(): void {
  selection.mode = PacketMode.Count;
  selection.qp = NO_QP;
  selection.frame = 0;
}


@inline export function isQpWanted(destinationQp: i32, sourceQp: i32): bool {
  return selection.qp == NO_QP || selection.qp == destinationQp || selection.qp == sourceQp;
}

/** Counts the packet as a message, and returns whether it passes the filters. */
export function admitToList(protocol: string, destinationQp: i32, sourceQp: i32): bool {
  totals.messages++;
  if (selection.frame != 0 && <u32>packet.frame != selection.frame) return false;
  return isQpWanted(destinationQp, sourceQp) && !filtersDevices() && isTimeWanted() && isCommandWanted(protocol);
}
