import { rmSync } from "node:fs";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { ipv4Gid, ROCE } from "../../support/adapter-tree.ts";
import { afterJob, alarms, brief, flapped, flaps, SLOW, textOf } from "./tree-checks.ts";

test("a baseline covers what happened between two checks, through a reset", async () => {
  assert.equal(alarms(await afterJob(flapped(5), () => {})), []);
  assert.match(textOf(await afterJob(flapped(5), flaps(7))), "link_downed rose by 2 (critical");
  assert.match(
    textOf(await afterJob(flapped(5), flaps(3))),
    /link_downed rose by 3 \(critical.*reset since the baseline/s,
  );
  assert.equal(alarms(await afterJob(flapped(5), flaps(0))), []);
});

const counting = (counters) => (tree) => tree.port("mlx5_1", counters);

test("an old total is growth only if the traffic counters started again too", async () => {
  const before = {
    "counters/symbol_error": 70,
    "counters/port_rcv_data": 9e12,
    "hw_counters/out_of_sequence": 3e9,
    "hw_counters/req_transport_retries_exceeded": 3,
  };
  const alarmsAfter = async (counters) =>
    alarms(await afterJob((tree) => counting(before)(flapped(2)(tree)), counting(counters)));
  assert.equal(await alarmsAfter({ "counters/symbol_error": 0 }), []);
  assert.equal(await alarmsAfter({ "hw_counters/out_of_sequence": 0 }), []);
  assert.equal(await alarmsAfter({ "counters/symbol_error": 0, "counters/port_rcv_data": 5 }), [
    "critical flap mlx5_1",
  ]);
});

test("after a driver's reload its own counters are judged from zero, and one that it no longer has is not missed", async () => {
  const before = {
    "counters/port_rcv_data": 9e12,
    "hw_counters/out_of_sequence": 70,
    "hw_counters/duplicate_request": 0,
    "hw_counters/req_transport_retries_exceeded": 2,
  };
  const build = (tree) => counting(before)(tree.rails(2));
  const reload = counting({ "counters/port_rcv_data": 5, "hw_counters/out_of_sequence": 0 });
  assert.equal(alarms(await afterJob(build, reload)), ["critical gave_up mlx5_1"]);
  const drop = (tree) => rmSync(`${tree.root}/class/infiniband/mlx5_1/ports/1/hw_counters/duplicate_request`);
  assert.equal(alarms(await afterJob(build, drop)), []);
});

test("a cable that fills several counters in one job is no wrong reading", async () => {
  const errors = (link_downed, symbol_error) =>
    counting({
      "counters/link_downed": link_downed,
      "counters/link_error_recovery": link_downed,
      "counters/symbol_error": symbol_error,
      "counters/port_xmit_constraint_errors": 0,
    });
  const report = await afterJob((tree) => errors(0, 0)(tree.rails(2)), errors(255, 65535), "--window", "0");
  assert.match(textOf(report), "link_downed rose by at least 255");
  assert.is(report.status, "critical");
});

test("error counters that a baseline could read, and that fail now, are unknown", async () => {
  const fail = counting({ "counters/link_downed": null, "counters/symbol_error": null });
  const build = (tree) => counting({ "hw_counters/out_of_buffer": 0, "hw_counters/out_of_sequence": 0 })(tree.rails(2));
  for (const window of ["0", "0.02"]) {
    assert.equal(alarms(await afterJob(build, fail, "--window", window)), ["unknown unmeasured mlx5_1"]);
  }
});

test("a baseline shows a link that slowed, a GID that moved and a device that went", async () => {
  const slow = (tree) => tree.port("mlx5_1", SLOW);
  assert.equal(alarms(await afterJob(flapped(0), slow)), ["warning port_slow mlx5_1"]);
  const move = (tree) => tree.gid("mlx5_0", 2, ipv4Gid(7)).gid("mlx5_0", 4, ipv4Gid(0));
  assert.equal(alarms(await afterJob((tree) => tree.add(ROCE), move)), ["warning gid_change mlx5_0"]);
  const remove = (tree) => rmSync(`${tree.root}/class/infiniband/mlx5_1`);
  assert.equal(alarms(await afterJob(flapped(0), remove)), ["warning device_change mlx5_1"]);
  assert.equal(brief(await afterJob(flapped(0), remove, "--device", "mlx5_0")), []);
});

test("a card that a baseline lacks is not checked, and a baseline of other cards is refused", async () => {
  const replace = (name) => (tree) => flaps(9)(tree).device(name, { node_guid: "0200:0000:0000:0099" });
  const report = await afterJob(flapped(0), replace("mlx5_1"));
  assert.equal(alarms(report), []);
  assert.match(report.not_checked.join(), "growth since the baseline on mlx5_1/1");
  const { code, stderr } = await afterJob(flapped(0), replace("mlx5_1"), "--device", "mlx5_1");
  assert.is(code, 3);
  assert.match(stderr, "--baseline: it holds none of the ports");
});

test.run();
