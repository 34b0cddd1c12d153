// Charts need a clock that never jumps. Theirs starts at the host's time, and ignores each later setting of that.

export const TIME_RESOLUTION_MS = 0.001;

/** From `time` on the charts' clock, the host's was ahead of it by `shift` milliseconds. */
export interface ClockJump {
  time: number;
  shift: number;
  /** Where it went back: what it showed at the next sample, and had passed before. */
  setBackTo?: number;
}

/** A time by the host's clock. The times to which that was set back, before and next, tell which of two equal ones. */
export interface HostTime {
  time: number;
  earlierSetBacks: number[];
  nextSetBack: number | undefined;
}

/** To the microsecond, so that the time of a reading is exactly that of its message. */
export function toHostTime(jumps: readonly ClockJump[], time: number): HostTime {
  const earlier = jumps.filter((jump) => jump.time <= time);
  return {
    time: Math.round((time + (earlier.at(-1)?.shift ?? 0)) * 1000) / 1000,
    earlierSetBacks: earlier.flatMap(({ setBackTo }) => setBackTo ?? []),
    nextSetBack: jumps.slice(earlier.length).find(({ setBackTo }) => setBackTo !== undefined)?.setBackTo,
  };
}

/** A time that the host's clock showed twice before `end` is taken as the later. */
export function fromHostTime(jumps: readonly ClockJump[], hostTime: number, end: number = Infinity): number {
  const jump = jumps.findLast(({ time, shift }) => time + shift <= hostTime && hostTime - shift <= end);
  return hostTime - (jump?.shift ?? 0);
}
