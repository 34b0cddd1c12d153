// Unsigned counters of 1 to 64 bits. docs/counters.md explains the rules.
import { CounterKind, DeltaStatus } from "../generated/abi";

function allOnes(bits: u32): u64 {
  return bits >= 64 ? u64.MAX_VALUE : ((<u64>1) << bits) - 1;
}

export function counter_clamp(value: u64, bits: u32): u64 {
  return min(value, allOnes(bits));
}

export function counter_add(a: u64, b: u64, bits: u32): u64 {
  const sum = a + b;
  return counter_clamp(sum < a ? u64.MAX_VALUE : sum, bits);
}

/** A count of bytes can take 66 bits, so it is returned in two parts. */
export function counter_bytes_low(words: u64): u64 {
  return words << 2;
}

export function counter_bytes_high(words: u64): u32 {
  return <u32>(words >> 62);
}

/** Works on the size of the fall, since a sum of several narrow counters can itself be wider than they are. */
function growthIfWrapped(previous: u64, current: u64, bits: u32): u64 {
  return allOnes(bits) - (previous - current) + 1;
}

function looksWrapped(previous: u64, current: u64, bits: u32): bool {
  if (bits >= 64 || previous - current > allOnes(bits)) return false;
  return growthIfWrapped(previous, current, bits) <= allOnes(bits) >> 2;
}

export function counter_delta_status(previous: u64, current: u64, bits: u32, kind: i32, othersFell: bool): i32 {
  if (kind == CounterKind.Gauge) return DeltaStatus.Gauge;
  if (othersFell) return DeltaStatus.Reset;
  if (current < previous) {
    const wrapped = kind == CounterKind.Wrapping && looksWrapped(previous, current, bits);
    return wrapped ? DeltaStatus.Wrapped : DeltaStatus.Reset;
  }
  return kind == CounterKind.Saturating && current >= allOnes(bits) ? DeltaStatus.Saturated : DeltaStatus.Exact;
}

/** The growth that goes with a status: exact, or a lower bound. */
export function counter_delta(previous: u64, current: u64, bits: u32, status: i32): u64 {
  if (status == DeltaStatus.Wrapped) return growthIfWrapped(previous, current, bits);
  return status == DeltaStatus.Gauge || current < previous ? 0 : current - previous;
}
