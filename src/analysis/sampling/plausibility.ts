// Which readings cannot be true. Firmware that fails a query can answer with zeros, all ones or a stale value.
import { toNumber } from "../../base/bigint.ts";
import type { CounterReading } from "./growth.ts";

export const REASONS = {
  tooFast: "more than the link can carry",
  allOnes: "a reading was all ones",
  takenBack: "a reading was taken back by the next",
  afterBadReading: "an earlier reading was wrong",
} as const;

/** Bytes a second, for a link of unknown speed: 1.6 Tb/s, twice the fastest adapter's. */
export const MAX_LINK_SPEED: number = 200e9;
/** Nothing happens more often than once for each of the smallest frames. */
const MIN_FRAME_BYTES: number = 64;
/** A link's nominal speed and the time between two readings are both a little off. */
export const RATE_TOLERANCE: number = 1.1;
/** Traffic between two QPs of one port is counted, and is limited by PCIe rather than by the link. */
const LOOPBACK_FACTOR: number = 4;
/** Some adapters update their counters only this often, so that a step can show what came before it. */
const UPDATE_SECONDS: number = 1;
/** A count below this that returns to zero was more likely cleared by another tool than misread. */
const SMALL_COUNT: bigint = 100n;

const ALL_ONES_32: bigint = 2n ** 32n - 1n;
const ALL_ONES_64: bigint = 2n ** 64n - 1n;
/** By width. */
const CEILINGS: readonly bigint[] = Array.from({ length: 65 }, (_, bits) => 2n ** BigInt(bits) - 1n);

/** The most that a counter can grow in a second on a link of `speed` bytes a second. */
export function maxRate({ unit }: CounterReading, speed: number): number {
  switch (unit) {
    case "bytes":
      return speed;
    case "words":
      return speed / 4;
    case "bits":
      return speed * 8;
    case "blocks":
      // A block of the shortest code has 2,112 bits.
      return speed / 264;
    case "microseconds":
      return 1e6;
    case "ticks":
      // The length of a tick is the vendor's choice.
      return MAX_LINK_SPEED;
    case "unknown":
    case "level":
      return Infinity;
    default:
      return speed / MIN_FRAME_BYTES;
  }
}

/** Whether growth is beyond what late updates and loopback explain, so that one of its two readings is wrong. */
export function isImpossible(before: CounterReading, now: CounterReading, amount: bigint, speed: number): boolean {
  if (amount === 0n) return false;
  const seconds = (now.clock - before.clock + (before.maxAge ?? 0) + (before.readTime ?? 0)) / 1000;
  const factor = now.unit === "bytes" || now.unit === "words" ? LOOPBACK_FACTOR : 1;
  return toNumber(amount) > maxRate(now, speed) * (seconds * factor + UPDATE_SECONDS);
}

/** Whether it has stopped at the top of its range. */
export function isAtCeiling({ kind, value, bits }: Pick<CounterReading, "kind" | "value" | "bits">): boolean {
  return kind === "saturating" && value !== undefined && value >= CEILINGS[bits];
}

/** Whether it reads 32 or 64 one bits, which it neither stops at nor was about to reach. */
export function readsAllOnes(now: CounterReading, before?: CounterReading): boolean {
  const { value, kind, bits } = now;
  if ((value !== ALL_ONES_32 && value !== ALL_ONES_64) || kind === "gauge") return false;
  if (kind === "saturating" && bits === 32) return false;
  return before === undefined || before.value! > value || value - before.value! > ALL_ONES_32 / 4n;
}

/** Whether the middle one of three readings stands above both others, which a reset explains less well. */
export function isSpike(first: CounterReading, middle: CounterReading, last: CounterReading): boolean {
  if (last.value! < first.value! || last.value! >= middle.value!) return false;
  return last.value !== 0n || middle.value! >= SMALL_COUNT || isAtCeiling(middle);
}

/** Whether the middle one of three readings lies below both others, which a reset explains less well. */
export function isDip(first: CounterReading, middle: CounterReading, last: CounterReading, speed: number): boolean {
  if (middle.value! >= first.value! || last.value! < first.value!) return false;
  const isBackInLine = last.value! - first.value! < first.value! - middle.value!;
  return middle.value === 0n || isBackInLine || isImpossible(middle, last, last.value! - middle.value!, speed);
}
