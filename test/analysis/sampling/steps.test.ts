import { test } from "uvu";
import * as assert from "uvu/assert";
import { sampleSteps } from "../../../src/analysis/sampling/steps.ts";

/** The seconds at which a source is sampled whose timer fires `early` milliseconds too soon. */
async function times(schedule, { early = 0, lasts = Infinity } = {}) {
  let clock = 0;
  const source = {
    now: () => ({ time: clock, clock }),
    advance(seconds, signal) {
      clock += seconds * 1000 - early;
      return Promise.resolve(clock <= lasts * 1000 && !signal?.aborted);
    },
  };
  return (await Array.fromAsync(sampleSteps(source, schedule))).map(({ elapsed }) => elapsed);
}

test("a count, a duration, the source's end and a signal each end the samples", async () => {
  assert.equal(await times({ interval: 2, count: 2 }), [0, 2, 4]);
  assert.equal(await times({ interval: 2, duration: 5 }), [0, 2, 4, 5]);
  assert.equal(await times({ interval: 2, duration: 0 }), [0]);
  assert.equal(await times({ interval: 2 }, { lasts: 3 }), [0, 2]);
  assert.equal(await times({ interval: 2, signal: AbortSignal.abort() }), [0]);
});

test("a timer that fires early costs no extra sample", async () => {
  assert.equal(await times({ interval: 1, duration: 2 }, { early: 10 }), [0, 0.99, 1.98]);
});

test.run();
