import { RdmamonError } from "../../base/errors.ts";
import { CounterKind as KindCode } from "../schema/abi.ts";
import { sharedCore } from "./instance.ts";

/** `saturating` stops at all ones, `wrapping` starts again from zero, and a `gauge` is a level, not a count. */
export type CounterKind = "saturating" | "wrapping" | "gauge";

export interface CounterShape {
  /** 1 to 64. */
  bits: number;
  kind: CounterKind;
}

export interface CounterDelta {
  /** Exact if `status` is `exact` or `wrapped`; otherwise a lower bound. */
  growth: bigint;
  status: "exact" | "wrapped" | "saturated" | "reset" | "gauge";
}

interface Arithmetic {
  counter_clamp(value: bigint, bits: number): bigint;
  counter_add(a: bigint, b: bigint, bits: number): bigint;
  counter_bytes_low(words: bigint): bigint;
  counter_bytes_high(words: bigint): number;
  counter_delta_status(previous: bigint, current: bigint, bits: number, kind: number, othersFell: boolean): number;
  counter_delta(previous: bigint, current: bigint, bits: number, status: number): bigint;
}

const KIND_CODES: ReadonlyMap<CounterKind, number> = new Map([
  ["saturating", KindCode.Saturating],
  ["wrapping", KindCode.Wrapping],
  ["gauge", KindCode.Gauge],
]);
/** In the order of `DeltaStatus`. */
const STATUSES: readonly CounterDelta["status"][] = ["exact", "wrapped", "saturated", "reset", "gauge"];

const core = (): Arithmetic => sharedCore<Arithmetic>().exports;
const unsigned = (value: bigint): bigint => BigInt.asUintN(64, value);

function checkValue(value: bigint): bigint {
  if (typeof value === "bigint" && unsigned(value) === value) return value;
  throw new RdmamonError("invalid", `A counter's value is a bigint from 0 to 2^64 - 1, not ${value}.`);
}

function checkBits(bits: number): number {
  if (Number.isInteger(bits) && bits >= 1 && bits <= 64) return bits;
  throw new RdmamonError("invalid", `A counter has 1 to 64 bits, not ${bits}.`);
}

/** The value as a saturating counter of that width shows it: `clampCounter(300n, 8)` is `255n`. */
export function clampCounter(value: bigint, bits: number): bigint {
  return unsigned(core().counter_clamp(checkValue(value), checkBits(bits)));
}

/** The sum, stopping at all ones. */
export function saturatingAdd(a: bigint, b: bigint, bits: number = 64): bigint {
  return unsigned(core().counter_add(checkValue(a), checkValue(b), checkBits(bits)));
}

/** PerfMgt counts data in words of four bytes. The result is exact, also past 64 bits. */
export function wordsToBytes(words: bigint): bigint {
  return BigInt(core().counter_bytes_high(checkValue(words))) << 64n | unsigned(core().counter_bytes_low(words));
}

/**
 * How much a counter grew between two readings.
 *
 * A fall is a wrap only if the counter is `wrapping`, is narrower than 64 bits, and would have grown by less than a
 * quarter of its range. Any other fall is a reset. Pass `othersFell` if counters that are cleared together with this
 * one were reset: then so was it, whatever it reads.
 */
export function counterDelta(
  previous: bigint,
  current: bigint,
  { bits, kind }: CounterShape,
  othersFell: boolean = false,
): CounterDelta {
  const code = KIND_CODES.get(kind);
  if (code === undefined) {
    throw new RdmamonError("invalid", `A counter is saturating, wrapping or a gauge, not "${kind}".`);
  }
  const exports = core();
  const status = exports.counter_delta_status(
    checkValue(previous),
    checkValue(current),
    checkBits(bits),
    code,
    othersFell,
  );
  return { growth: unsigned(exports.counter_delta(previous, current, bits, status)), status: STATUSES[status] };
}

/** Growth per second over the time that was measured, or undefined unless the growth is exact and time has passed. */
export function counterRate({ growth, status }: CounterDelta, seconds: number): number | undefined {
  return (status === "exact" || status === "wrapped") && seconds > 0 ? Number(growth) / seconds : undefined;
}
