import { suite } from "uvu";
import * as assert from "uvu/assert";
import { Steps } from "../../../src/ui/viewer/counters/steps.ts";
import { seeded } from "../../support/random.ts";

const test = suite("the viewer's steps of a counter");

/** One a second: mostly idle, with rises of any size, resets, and readings that were not believed. */
function randomSteps(random, count) {
  let value = random.bigint(64);
  return Array.from({ length: count }, (_, time) => {
    const kind = time === 0 ? "idle" : random.pick(["idle", "idle", "idle", "idle", "rise", "reset", "wrong"]);
    const amount = kind === "rise" ? random.bigint(62) : 0n, isLowerBound = kind === "reset" || kind === "wrong";
    value = kind === "reset" ? 0n : value + amount;
    return {
      time,
      value: kind === "wrong" ? undefined : value,
      amount,
      rate: isLowerBound ? NaN : Number(amount),
      isLowerBound,
    };
  });
}

test("gives for every range what the plain list of steps gives", () => {
  const random = seeded(17);
  for (let round = 0; round < 40; round++) {
    const list = randomSteps(random, 20), steps = new Steps();
    for (const step of list) steps.add(step);
    for (let end = 1; end < list.length; end++) {
      assert.is(steps.valueAt(end), list[end].value);
      for (let start = 0; start < end; start++) {
        const within = list.slice(start + 1, end + 1), rates = within.map(({ rate }) => rate).filter(Number.isFinite);
        assert.equal(steps.sum([start, end]), {
          growth: within.reduce((sum, { amount }) => sum + amount, 0n),
          isLowerBound: within.some(({ isLowerBound }) => isLowerBound),
          peak: rates.length > 0 ? Math.max(...rates) : undefined,
        });
        assert.equal(
          steps.rises([start, end]),
          within.filter(({ amount }) => amount).map(({ time }) => [time - 1, time]),
        );
      }
    }
  }
});

test("keeps a quiet counter in three steps", () => {
  const steps = new Steps();
  for (let time = 0; time < 1000; time++) steps.add({ time, value: 7n, amount: 0n, rate: 0, isLowerBound: false });
  assert.is(steps.length, 3);
});

test.run();
