import { test } from "uvu";
import * as assert from "uvu/assert";
import { batchOf, counterKey } from "../../../src/analysis/counters/batch.ts";
import { joinCounters } from "../../../src/analysis/counters/join.ts";
import { CounterTracker } from "../../../src/analysis/counters/tracker.ts";
import { seeded } from "../../support/random.ts";

const BATCHES = [
  ["port_xmit_data", "port_rcv_data", "symbol_error", "link_downed", "port_rcv_errors", "port_xmit_discards"]
    .map((name) => counterKey("pma", name)),
  ["out_of_buffer", "np_cnp_sent", "packet_seq_err", "of_no_table"].map((name) => counterKey("driver", name)),
];

/** Mostly the true value. Rarely a wrong one, or none. */
function readingOf(value, random) {
  return random.chance(0.99) ? value : random.pick([undefined, 0n, value + 1000n, 2n ** 32n - 1n, 65535n]);
}

function* samples(random) {
  const values = BATCHES.map((keys) => keys.map(() => random.pick([0n, 0n, 7n])));
  const clocks = [0, 3];
  for (let step = 0; step < 60; step++) {
    values[0][0] += 1_000_000n;
    const some = random.pick(values);
    if (random.chance(0.05)) some[random.below(some.length)] += 5n;
    if (random.chance(0.02)) some.fill(0n);
    const batches = BATCHES.map((keys, i) => {
      if (random.chance(0.95)) clocks[i] += 1000;
      return batchOf(keys, values[i].map((value) => readingOf(value, random)), clocks[i]);
    });
    const port = { key: "index 0/1", device: "mlx5_0", port: 1, traffic: {} };
    yield joinCounters(port, random.chance(0.02) ? batches.slice(1) : batches);
  }
}

test("passing over the idle counters changes no growth", () => {
  let steps = 0, quietSteps = 0;
  for (let seed = 1; seed <= 60; seed++) {
    const [quick, thorough] = [new CounterTracker(), new CounterTracker()];
    for (const port of samples(seeded(seed))) {
      const devices = [{ name: "mlx5_0" }];
      const [actual] = quick.update({ devices, ports: [port] });
      // A copy has a plain array of counters, and each of those is followed.
      const [expected] = thorough.update({ devices, ports: [{ ...port }] });
      assert.is(expected.followed.length, expected.counters.length);
      assert.equal([actual.counters, actual.traffic], [expected.counters, expected.traffic], `seed ${seed}`);
      const passedOver = actual.counters.filter((counter) => !actual.followed.includes(counter));
      assert.ok(passedOver.every(({ total }) => total.status === "exact" && total.amount === 0n));
      steps++;
      if (passedOver.length > 0) quietSteps++;
    }
  }
  assert.ok(quietSteps > steps / 10, `${quietSteps} of ${steps}`);
});

test.run();
