// Charts need a clock that never jumps. Theirs starts at the host's time, and ignores each later setting of that.

/** From `time` on the charts' clock, the host's was ahead of it by `shift` milliseconds. */
export interface ClockJump {
  time: number;
  shift: number;
}

/** To the microsecond, so that the time of a reading is exactly that of its message. */
export function toHostTime(jumps: readonly ClockJump[], time: number): number {
  return Math.round((time + (jumps.findLast((jump) => jump.time <= time)?.shift ?? 0)) * 1000) / 1000;
}

/** A time that the host's clock showed twice before `end` is taken as the later. */
export function fromHostTime(jumps: readonly ClockJump[], hostTime: number, end: number = Infinity): number {
  const jump = jumps.findLast(({ time, shift }) => time + shift <= hostTime && hostTime - shift <= end);
  return hostTime - (jump?.shift ?? 0);
}
