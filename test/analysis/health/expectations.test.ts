import { test } from "uvu";
import * as assert from "uvu/assert";
import { DISABLED, POLLING, ROCE } from "../../support/adapter-tree.ts";
import { alarms, brief, check, flaps, SLOW } from "./tree-checks.ts";

test("with a rate, storage ports neither raise an alarm nor stand in for a rail", async () => {
  const expect = { expectPorts: 4, expectRate: 400e9 / 8 };
  const node = (odd) => (tree) => tree.rails(4, {}, odd).rails(2, SLOW);
  assert.is((await check(node({}), undefined, expect)).status, "ok");
  for (const odd of [DISABLED, SLOW]) {
    const { status, findings: [{ summary, evidence }] } = await check(node(odd), undefined, expect);
    assert.equal([status, summary], ["critical", "3 ports are active at 400 Gb/s, not the 4 expected."]);
    assert.match(evidence[0], "mlx5_1/1");
  }
});

test("neither does a port of another kind at the same rate, or a virtual function", async () => {
  const expect = { expectPorts: 4, expectRate: 400e9 / 8 };
  const extras = [(tree) => tree.add({ model: "MT4131" }), (tree) => tree.add().makeVirtual("mlx5_4", "mlx5_0")];
  for (const addExtra of extras) {
    const alarmsWith = async (odd) =>
      alarms(await check((tree) => addExtra(tree.rails(4, {}, odd)), undefined, expect));
    assert.equal(await alarmsWith({}), []);
    assert.equal(await alarmsWith(POLLING), ["warning port_down mlx5_1"]);
    assert.equal(await alarmsWith({ state: "2: INIT" }), ["warning port_down mlx5_1"]);
    assert.equal(await alarmsWith(SLOW), ["warning rate_mismatch mlx5_1"]);
  }
});

test("a port of the rails' model that is not expected raises no alarm", async () => {
  const other = { ...ROCE, ...SLOW, mtu: 1500, gidIndex: null };
  const node = (tree) => tree.rails(4, ROCE).add(other).add({ ...ROCE, ...POLLING });
  assert.is(alarms(await check(node)).length, 4);
  for (const expectPorts of [4, ["mlx5_0", "mlx5_1", "mlx5_2", "mlx5_3"]]) {
    assert.equal(alarms(await check(node, undefined, { expectPorts, expectRate: 400e9 / 8 })), []);
  }
});

test("ports of two kinds or rates can all be the expected ones", async () => {
  const under = async (build, expectPorts, gbps) =>
    alarms(await check(build, undefined, { expectPorts, expectRate: gbps * 1e9 / 8 }));
  const withStorage = (tree) => tree.rails(4).rails(2, SLOW);
  assert.equal(await under(withStorage, 6, 200), []);
  assert.equal(await under((tree) => withStorage(tree).device("mlx5_2", { board_id: "replaced" }), 4, 400), []);
  assert.equal(await under((tree) => tree.rails(4).add(POLLING).rails(2, { model: "MT4131" }), 6, 400), []);
});

test("a port that has lost its link is named even where as many are active as expected", async () => {
  const report = await check((tree) => flaps(3)(tree.rails(5, {}, POLLING)), undefined, { expectPorts: 4 });
  assert.equal([report.status, brief(report).includes("note port_down mlx5_1")], ["ok", true]);
});

test.run();
