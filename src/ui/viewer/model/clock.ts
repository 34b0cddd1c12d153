// Charts need a clock that never jumps. Theirs starts at the host's time, and ignores each later setting of that.

/** From `time` on the charts' clock, the host's was ahead of it by `shift` milliseconds. */
export interface ClockJump {
  time: number;
  shift: number;
}

export function toHostTime(jumps: readonly ClockJump[], time: number): number {
  return time + (jumps.findLast((jump) => jump.time <= time)?.shift ?? 0);
}

/** A time that the host's clock showed twice is taken as the later. */
export function fromHostTime(jumps: readonly ClockJump[], hostTime: number): number {
  return hostTime - (jumps.findLast(({ time, shift }) => time + shift <= hostTime)?.shift ?? 0);
}
