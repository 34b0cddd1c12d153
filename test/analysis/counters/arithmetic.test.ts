import { test } from "uvu";
import * as assert from "uvu/assert";
import {
  clampCounter,
  counterDelta,
  counterRate,
  saturatingAdd,
  wordsToBytes,
} from "../../../src/protocol/core/counters.ts";
import { seeded } from "../../support/random.ts";

const range = (bits) => 1n << BigInt(bits);
const least = (a, b) => a < b ? a : b;

/** Runs `check` on values that crowd both ends of each width. */
function forAll(seed, check) {
  const random = seeded(seed);
  const value = (bits) => random.chance(0.4) ? range(bits) - 1n - random.bigint(bits) : random.bigint(bits);
  for (let i = 0; i < 5000; i++) check(random.pick([4, 8, 16, 32, 48, 64, 1 + random.below(64)]), value, random);
}

test("clamping, adding and scaling agree with BigInt", () => {
  forAll(1, (bits, value) => {
    const a = value(64), b = value(64), narrow = value(bits);
    assert.is(clampCounter(a, bits), least(a, range(bits) - 1n));
    assert.is(saturatingAdd(a, b, bits), least(a + b, range(bits) - 1n));
    assert.is(saturatingAdd(narrow, 1n, bits), least(narrow + 1n, range(bits) - 1n));
    assert.is(wordsToBytes(a), a * 4n);
  });
});

test("a saturating counter gives its true growth, or a lower bound and no rate", () => {
  forAll(2, (bits, value) => {
    const before = value(bits), growth = value(bits), after = least(before + growth, range(bits) - 1n);
    const delta = counterDelta(before, after, { bits, kind: "saturating" });
    if (after < range(bits) - 1n) return assert.equal(delta, { growth, status: "exact" });
    assert.equal(delta, { growth: after - before, status: "saturated" });
    assert.is(counterRate(delta, 1), undefined);
  });
});

test("a wrapping counter gives its true growth up to a quarter of its range, and never a false one", () => {
  forAll(3, (bits, value) => {
    const before = value(bits), growth = value(bits), wraps = before + growth >= range(bits);
    const delta = counterDelta(before, (before + growth) % range(bits), { bits, kind: "wrapping" });
    if (!wraps) assert.equal(delta, { growth, status: "exact" });
    else if (bits < 64 && growth * 4n < range(bits)) assert.equal(delta, { growth, status: "wrapped" });
    else assert.equal(delta, { growth: 0n, status: "reset" });
  });
});

test("a sum of 32-bit counters is followed through the wrap of one", () => {
  forAll(4, (_, value) => {
    const others = value(40), part = value(32), growth = value(30);
    const delta = counterDelta(others + part, others + (part + growth) % range(32), { bits: 32, kind: "wrapping" });
    assert.is(delta.growth, growth);
  });
});

test("a reset never gives more than was counted after it, nor a rate", () => {
  forAll(5, (bits, value, random) => {
    const after = value(bits);
    const delta = counterDelta(value(bits), after, { bits, kind: random.pick(["saturating", "wrapping"]) }, true);
    assert.ok(delta.status === "reset" && delta.growth <= after);
    assert.is(counterRate(delta, 1), undefined);
  });
});

test("a saturating counter that falls was reset, and a gauge has no growth", () => {
  assert.equal(counterDelta(255n, 0n, { bits: 8, kind: "saturating" }), { growth: 0n, status: "reset" });
  assert.equal(counterDelta(3n, 9n, { bits: 64, kind: "gauge" }), { growth: 0n, status: "gauge" });
});

test("growth stays exact past 2^53, and rates use the time given", () => {
  const delta = counterDelta(2n ** 60n + 1n, 2n ** 60n + 4n, { bits: 64, kind: "wrapping" });
  assert.is(counterRate(delta, 1.5), 2);
  for (const seconds of [0, -1, NaN]) assert.is(counterRate(delta, seconds), undefined);
});

test("arguments out of range are refused", () => {
  for (const value of [-1n, 2n ** 64n, 5]) assert.throws(() => clampCounter(value, 8), /bigint from 0/);
  for (const bits of [0, 65, 1.5]) assert.throws(() => saturatingAdd(1n, 1n, bits), /1 to 64 bits/);
  assert.throws(() => counterDelta(0n, 1n, { bits: 8, kind: "other" }), /saturating, wrapping or a gauge/);
});

test.run();
