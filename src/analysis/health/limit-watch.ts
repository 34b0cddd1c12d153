// Holds one counter's rises against one limit, in constant memory.
import { SECONDS_PER, type ThresholdLimit } from "./thresholds.ts";

/** One error in five seconds is 720 an hour, and also chance. This many are not. */
const MIN_TO_PROJECT = 10;
/** So many events in a minute can be held against a share of the packets, however slowly they come. */
const MIN_FOR_SHARE = 5;
/** A longer step, as since a baseline or between scrapes, counts as one for each of these. */
const STEP_SECONDS = 10;
/** Clocks are floating-point numbers, and 0.1 + 0.2 is over 0.3. */
const ROUNDING = 1e-6;

/** A counter's growth between two readings. */
export interface Rise {
  amount: number;
  seconds: number;
  /** When the later reading was taken, in milliseconds. */
  clock: number;
  /** How many seconds longer the true time between the readings may have been. */
  timeError?: number;
}

/** The port's packets, as running totals from the start of the window. */
export interface PacketTotals {
  before: number;
  after: number;
}

/** The rises of the latest period, so that a burst is not lost in the average of a long window. */
class SlidingSum {
  sum = 0;
  readonly #period: number;
  readonly #rises: { start: number; end: number; amount: number; packetsBefore?: number }[] = [];

  /** `period` is in milliseconds. */
  constructor(period: number) {
    this.#period = period;
  }

  /** The sum for one period. Readings that are further apart give their average. */
  get perPeriod(): number {
    return this.sum / Math.max(1, (this.#rises.at(-1)!.end - this.#rises[0].start) / this.#period);
  }

  /** The port's packets when the oldest of these rises began. */
  get packetsBefore(): number | undefined {
    return this.#rises[0].packetsBefore;
  }

  add({ amount, seconds, clock }: Rise, packetsBefore: number | undefined): void {
    this.sum += amount;
    if (this.#period === Infinity && this.#rises.length > 0) return;
    this.#rises.push({ start: clock - seconds * 1000, end: clock, amount, packetsBefore });
    while (this.#rises[0].end <= clock - this.#period) this.sum -= this.#rises.shift()!.amount;
  }
}

function shareOf(rises: SlidingSum, packets: PacketTotals | undefined): number | undefined {
  if (!packets || rises.packetsBefore === undefined || packets.after <= rises.packetsBefore) return undefined;
  return rises.sum / (packets.after - rises.packetsBefore);
}

export class LimitWatch {
  /** The most within one period, or in all if the limit has none. */
  peak = 0;
  /** The greatest share of the packets that broke the limit, as a fraction. */
  peakShare: number | undefined;
  isOver = false;
  /** Whether any rise came while the port's packets were known. */
  hasSeenPackets = false;
  /** Whether the latest minute's rises are over the share of the packets, be they only one or two. */
  isShareHigh = false;
  readonly #limit: ThresholdLimit;
  readonly #steadySteps: number;
  readonly #periodSeconds: number;
  readonly #period: SlidingSum;
  readonly #minute = new SlidingSum(60_000);
  /** A leaky bucket: by how many events the worst stretch up to the latest rise has outrun the limit. */
  #excess = 0;
  #latestClock: number | undefined;
  /** The steps with a rise since the last quiet minute. */
  #risesInARow = 0;

  /** After rises in `steadySteps` steps, the limit's share applies without its rate. */
  constructor(limit: ThresholdLimit, steadySteps: number = Infinity) {
    this.#steadySteps = steadySteps;
    this.#limit = limit;
    this.#periodSeconds = limit.per && limit.per !== "%" ? SECONDS_PER[limit.per] : Infinity;
    this.#period = new SlidingSum(this.#periodSeconds * 1000);
  }

  add(rise: Rise, packets?: PacketTotals): void {
    this.#period.add(rise, packets?.before);
    this.peak = Math.max(this.peak, this.#period.perPeriod);
    const idleSeconds = Math.max(0, (rise.clock - (this.#latestClock ?? rise.clock)) / 1000 - rise.seconds);
    this.#latestClock = rise.clock;
    if (idleSeconds >= SECONDS_PER.min) this.#risesInARow = 0;
    this.#risesInARow += Math.ceil(rise.seconds / STEP_SECONDS);
    const isTooFast = this.#outrunsLimit(rise, idleSeconds) && this.#period.perPeriod > this.#limit.over;
    const { percentOfPackets } = this.#limit;
    if (percentOfPackets === undefined) {
      this.isOver ||= isTooFast;
      return;
    }
    this.#minute.add(rise, packets?.before);
    const recentShare = shareOf(this.#period, packets);
    if (recentShare === undefined) {
      this.isOver ||= isTooFast;
      return;
    }
    this.hasSeenPackets = true;
    const minuteShare = shareOf(this.#minute, packets) ?? 0;
    this.isShareHigh = minuteShare * 100 > percentOfPackets + ROUNDING;
    if (isTooFast) this.#judgeShare(recentShare, percentOfPackets);
    const isSteady = this.#risesInARow >= this.#steadySteps;
    const needed = MIN_FOR_SHARE * (isSteady ? 1 : Math.max(1, this.#limit.over / this.#periodSeconds));
    if (this.#minute.perPeriod >= needed) this.#judgeShare(minuteShare, percentOfPackets);
  }

  /** `projected`: over, if the rest of a period goes on like the window. `too_soon`: the same, on too few rises. */
  verdict(windowSeconds: number): "over" | "projected" | "too_soon" | "within" {
    if (this.isOver) return "over";
    const part = windowSeconds / this.#periodSeconds;
    if (this.hasSeenPackets || part === 0 || part >= 1 || this.peak / part <= this.#limit.over) return "within";
    return this.peak >= MIN_TO_PROJECT ? "projected" : "too_soon";
  }

  #judgeShare(share: number, percent: number): void {
    if (share * 100 <= percent + ROUNDING) return;
    this.isOver = true;
    this.peakShare = Math.max(this.peakShare ?? 0, share);
  }

  /**
   * Events that come at exactly the limit's rate fall unevenly between samples, so that one step can hold one more
   * than its share. Only a whole event beyond that proves a higher rate.
   */
  #outrunsLimit({ amount, seconds, timeError = 0 }: Rise, idleSeconds: number): boolean {
    if (this.#periodSeconds === Infinity) return true;
    const rate = this.#limit.over / this.#periodSeconds;
    this.#excess = Math.max(0, this.#excess - rate * idleSeconds) + amount - rate * seconds;
    return this.#excess >= 1 + rate * timeError - ROUNDING;
  }
}
