import { suite } from "uvu";
import * as assert from "uvu/assert";
import { concat } from "../../../src/capture/chunks.ts";
import { openCapture } from "../../../src/sources/replay/replay.ts";
import { cli } from "../../support/cli.ts";
import { INCIDENT, sysfsSample, withoutFirstPackets, withSnapLength } from "./recordings.ts";
import { capture, devices, exchange, failureOf, qp, qpDump, replayOf } from "./script.ts";

const test = suite("replay of captures that lack something");

async function qpsOf(replay, query) {
  return await replay.resources("qp", (await replay.devices())[0], query);
}

test("a list that a snap length has cut is said to be part, although an earlier one was whole", async () => {
  const replay = await openCapture(withSnapLength(INCIDENT, 1500));
  assert.is((await qpsOf(replay)).lacks, "rows");
  assert.ok(replay.gaps().includes("the qp list of rxe0: the capture holds only part of it"));
  const { stderr } = await cli(["resource", "show", "qp", "--from", "-"], { stdin: withSnapLength(INCIDENT, 1500) });
  assert.match(stderr, "holds only part of the qp list of rxe0");
  assert.is((await qpsOf(await openCapture(INCIDENT))).lacks, undefined);
});

test("wherever a datagram is cut, its list is part", async () => {
  const [request, ...answer] = qpDump([qp(4), qp(5), qp(6)]);
  const datagram = concat(answer);
  const pseudoHeader = 16;
  const bytes = capture(qpDump([qp(4)]), 1, request, datagram, 2, exchange("SYS_GET", {}, [{}]), 9, { sample: 0 });
  for (let kept = answer[0].length + 1; kept < datagram.length - 4; kept++) {
    // A cut between two messages leaves a dump without an end, which shows only when the capture goes on without it.
    const at = kept % answer[0].length === 0 ? undefined : "+3s";
    const replay = await openCapture(withSnapLength(bytes, pseudoHeader + kept), { at });
    assert.is((await qpsOf(replay)).lacks, "rows", `${kept} bytes`);
  }
});

test("a complete dump ends the doubt, and a cut list of devices is said too", async () => {
  const mended = await replayOf(devices("a"), qpDump([qp(4)]).slice(1), qpDump([qp(5)]));
  assert.equal([(await qpsOf(mended)).lacks, mended.gaps()], [undefined, []]);
  const partial = await replayOf(devices("a", "b").slice(0, 2));
  await partial.devices();
  assert.equal(partial.gaps(), ["the list of devices: the capture holds only part of it"]);
});

test("after a lost change, sysfs has no stale value", async () => {
  const changed = { "ports/1/counters/link_downed": "9", padding: "x".repeat(400) };
  const note = (more) => ({ sysfs: { device: "mlx5_0", part: "counters", ...more } });
  const bytes = capture({ host: {} }, sysfsSample(), 1, note({ changed }), 2, note());
  const replay = await openCapture(withSnapLength(bytes, 400));
  assert.match((await failureOf(replay.sysfs("mlx5_0", "counters"))).message, "cut short");
  assert.is((await replay.sysfs("mlx5_0", "info")).value["ports/1/state"], "4: ACTIVE");
});

test("a recording without its start says what it lacks", async () => {
  const { stderr } = await cli(["ps", "--from", "-"], { stdin: withoutFirstPackets(INCIDENT, 400) });
  assert.match(stderr, /start of the recording is missing.* owners/);
});

test("check lists cut lists and a missing start as not checked", async () => {
  const notChecked = async (stdin) =>
    JSON.parse((await cli(["check", "-j", "--from", "-"], { stdin })).stdout).not_checked.join("\n");
  assert.match(await notChecked(withSnapLength(INCIDENT, 1500)), "the qp list of rxe0: the capture holds only part");
  assert.match(await notChecked(withoutFirstPackets(INCIDENT, 400)), "the start of the recording is missing");
  assert.not.match(await notChecked(INCIDENT), /part of|missing|cut short/);
});

test("a capture without driver QPs answers with the rest, and says so", async () => {
  const replay = await replayOf(devices("a"), qpDump([qp(5)]), summary(1));
  const { value, lacks } = await qpsOf(replay, { driverDetails: true });
  assert.equal([value, lacks], [[qp(5)], "driver_qps"]);
  assert.is((await replay.resourceSummary((await replay.devices())[0], true)).lacks, "driver_qps");
  assert.equal(replay.gaps(), ["a driver's own QPs, such as EFA's: they were not recorded"]);
});

function summary(count, asked = {}) {
  const res_summary = [{ res_summary_entry_name: "qp", res_summary_entry_curr: BigInt(count) }];
  return exchange("RES_GET", { dev_index: 0, ...asked }, [{ dev_index: 0, res_summary }]);
}

test("the newer plain summary stands in for the detailed one only on a device without driver QPs", async () => {
  const detailed = { driver_details: 1 };
  const countWith = async (row) => {
    const replay = await replayOf(devices("a"), summary(1, detailed), qpDump([row], detailed), 1, summary(2));
    const { value, lacks } = await replay.resourceSummary((await replay.devices())[0], true);
    return [value[0].res_summary_entry_curr, lacks];
  };
  assert.equal(await countWith(qp(4)), [2n, undefined]);
  assert.equal(await countWith(qp(4, 1, { res_type: "DRIVER" })), [1n, undefined]);
});

test("--at says how old a slowly sampled answer is", async () => {
  const stdin = capture(devices("a"), qpDump([qp(4)]), 8, devices("a"), 10, qpDump([qp(5)]), 11, devices("a"));
  const remarksAt = async (at) => (await cli(["resource", "show", "qp", "--from", "-", "--at", at], { stdin })).stderr;
  const old = "rdmamon: The reading of the resources is 8.5 s old at that time: it is from 2026-01-01T00:00:00Z.\n";
  assert.is(await remarksAt("+8.5s"), old);
  assert.is(await remarksAt("2026-01-01T00:00:08.5Z"), old);
  assert.is(await remarksAt("+10.5s"), "");
  assert.match(await remarksAt("+1h"), "3590.0 s old");
});

test.run();
