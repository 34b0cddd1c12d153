import type { Range } from "../widgets/time-chart.ts";

/** The position of the last moment up to `time`, or -1. */
function lastUpTo(moments: Float64Array, time: number): number {
  return moments.findLastIndex((moment) => moment <= time);
}

/**
 * The last samples up to the start and up to the end of a range, as `--since` and `--at` choose them. For a range
 * within one step, the samples on both sides of it.
 */
export function sampledRange(moments: Float64Array, [start, end]: Range): Range {
  const first = Math.max(0, Math.min(lastUpTo(moments, start), moments.length - 2));
  const last = Math.min(Math.max(lastUpTo(moments, end), first + 1), moments.length - 1);
  return [moments[first], moments[last]];
}
