import { test } from "uvu";
import * as assert from "uvu/assert";
import { GrowthTracker } from "../../../src/analysis/sampling/growth-tracker.ts";
import { seeded } from "../../support/random.ts";

const SPEED = 50e9;
const ONES_32 = 2 ** 32 - 1;
const BYTES = { unit: "bytes", bits: 64, kind: "wrapping" };
const ERRORS = { unit: "events", bits: 32, kind: "wrapping" };
const PMA_ERRORS = { unit: "events", bits: 8, kind: "saturating" };

/** The changes of each counter of one group, each given as `[shape, values]` with the values a second apart. */
function follow(...counters) {
  const tracker = new GrowthTracker();
  const steps = counters[0][1].map((_, second) => {
    const readings = counters.map(([shape, values], i) => (
      { ...shape, id: `c${i}`, group: "g", value: BigInt(values[second]), clock: second * 1000 }
    ));
    return tracker.update(readings, { speed: SPEED });
  });
  return counters.map((_, i) => steps.map((step) => step[i]));
}

const rates = (changes) => changes.slice(1).map(({ last }) => last.rate);
const total = (changes) => [changes.at(-1).total.status, Number(changes.at(-1).total.amount)];

test("a counter that reads zero once gives no spike, and its group was not reset", () => {
  const [bytes, errors, other] = follow(
    [BYTES, [9e14, 9e14 + 5, 0, 9e14 + 15, 9e14 + 20]],
    [ERRORS, [14, 14, 0, 14, 14]],
    [ERRORS, [0, 1, 2, 3, 4]],
  );
  assert.equal(rates(bytes), [5, undefined, undefined, 5]);
  assert.equal([total(bytes), total(errors), total(other)], [["implausible", 20], ["implausible", 0], ["exact", 4]]);
  assert.equal([errors[3].revised.reason, other[3].revised.rate], ["a reading was taken back by the next", 1]);
});

test("zeros that last for several readings give no growth when they end", () => {
  const [bytes, errors] = follow([BYTES, [9e14, 0, 0, 0, 9e14, 9e14 + 7]], [ERRORS, [14, 0, 0, 0, 14, 15]]);
  assert.equal([total(bytes)[1], total(errors)[1]], [7, 1]);
});

test("a zero near the top of the range is no wrap if the counter comes back", () => {
  const [errors] = follow([ERRORS, [4e9, 0, 4e9 + 1]]);
  assert.equal(total(errors), ["implausible", 1]);
});

test("all ones count for nothing, as the first, a middle or the last reading", () => {
  for (const [shape, ones] of [[ERRORS, ONES_32], [BYTES, ONES_32], [BYTES, 2n ** 64n - 1n]]) {
    for (const values of [[ones, 3, 5], [3, ones, 5], [3, 5, ones], [3, ones, ones, 5]]) {
      const [changes] = follow([shape, values]);
      assert.is(total(changes)[1], 2, String(values));
      assert.equal(changes.map(({ rejected }) => rejected !== undefined), values.map((value) => value === ones));
    }
  }
});

test("a counter may pass through all ones on its way to a wrap", () => {
  assert.equal(rates(follow([ERRORS, [ONES_32 - 5, ONES_32, 4]])[0]), [5, 5]);
});

test("a wrong first reading costs one step, also of the errors that read zero with it", () => {
  const [bytes, errors] = follow([BYTES, [0, 9e14, 9e14 + 5]], [ERRORS, [0, 14, 15]]);
  assert.equal([rates(bytes), total(bytes), total(errors)], [[undefined, 5], ["implausible", 5], ["implausible", 1]]);
  assert.is(bytes[1].last.reason, "more than the link can carry");
});

test("a rise that the link could carry is retracted when the next reading takes it back", () => {
  for (const [shape, spike] of [[ERRORS, 50_000], [PMA_ERRORS, 255]]) {
    const [changes] = follow([shape, [0, 0, spike, 0, 1]]);
    assert.equal([changes[3].retracted, changes[3].last.rate, total(changes)], [BigInt(spike), undefined, [
      "implausible",
      1,
    ]]);
  }
});

test("errors that were cleared right after they rose still count", () => {
  assert.equal(total(follow([PMA_ERRORS, [0, 2, 0]])[0]), ["reset", 2]);
  const [errors] = follow([ERRORS, [0, 5000, 0]], [BYTES, [1e9, 2e9, 40]]);
  assert.equal(total(errors), ["reset", 5000]);
});

test("narrow counters that all fill up at once are believed only when they stay so", () => {
  const three = (values) => follow(...Array(3).fill([PMA_ERRORS, values]))[0];
  assert.equal(total(three([0, 255])), ["implausible", 0]);
  assert.is(three([0, 255, 255])[2].last.status, "saturated");
  assert.equal(total(follow([PMA_ERRORS, [0, 255]])[0]), ["saturated", 255]);
});

test("a late update keeps its growth, but has no rate above the link's", () => {
  const [bytes] = follow([BYTES, [0, 0, 2 * SPEED, 3 * SPEED]]);
  assert.equal([rates(bytes), bytes[3].total.rate], [[0, undefined, SPEED], SPEED]);
  assert.is(bytes[2].last.reason, "more than the link can carry");
});

test("through any lone wrong readings the total is never above the truth, nor far below it", () => {
  const random = seeded(5);
  for (let round = 0; round < 200; round++) {
    let truth = 1e13;
    const clean = Array.from({ length: 30 }, () => truth += random.below(1e9));
    const wrong = () => [0, 77, ONES_32, 2n ** 64n - 1n, 5e18][random.below(5)];
    const values = clean.map((value, i) => i % 4 === round % 4 && random.below(2) ? wrong() : value);
    const [changes] = follow([BYTES, values]);
    const missed = clean.at(-1) - clean[0] - total(changes)[1];
    assert.ok(missed >= 0 && missed < 3e9, `round ${round} missed ${missed}`);
    assert.ok(rates(changes).every((rate) => rate === undefined || rate < 1e9));
  }
});

test.run();
