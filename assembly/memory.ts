// Nothing is allocated: after the static data comes the input, then the output, which alone can grow.
// Pages that are never touched cost the host nothing.
import { Limit } from "./generated/abi";

// Lets word-sized and vector loads run a little past the end of the data.
export const SLACK: usize = 128;
export const INPUT_CAPACITY: usize = <usize>Limit.Record + <usize>Limit.Chunk + SLACK;

export function inputStart(): usize {
  return (__heap_base + 63) & ~63;
}

export function outputStart(): usize {
  return inputStart() + INPUT_CAPACITY + SLACK;
}

/** Makes memory reach `address`, and returns where it then ends. */
export function growTo(address: usize): usize {
  const missing = <i32>(address >> 16) + 1 - memory.size();
  if (missing > 0) memory.grow(max(missing, 16));
  return (<usize>memory.size()) << 16;
}
