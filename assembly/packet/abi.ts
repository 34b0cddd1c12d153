// The ABI's functions for packets that hold no MAD.
import { selection } from "./selection";

/** Call it after `reset`. `mode` is a `PacketMode`; `qp` is -1 and `frame` 0 for all. */
export function select_packets(mode: i32, qp: i32, frame: u32): void {
  selection.mode = mode;
  selection.qp = qp;
  selection.frame = frame;
}
