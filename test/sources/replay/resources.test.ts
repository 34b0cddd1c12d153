import { suite } from "uvu";
import * as assert from "uvu/assert";
import { openCapture } from "../../../src/sources/replay/replay.ts";
import { capture, devices, exchange, failureOf, qp, qpDump, replayOf } from "./script.ts";

const test = suite("replay of resources");

async function rows(replay, query, kind = "qp", device = 0) {
  return (await replay.resources(kind, (await replay.devices())[device], query)).value;
}
const numbers = async (...args) => (await rows(...args)).map((row) => row.res_lqpn);
const rawDump = (blobs, asked = {}) =>
  exchange("RES_QP_GET_RAW", { dev_index: 0, ...asked }, [
    { dev_index: 0, res_qp: blobs.map((byte) => ({ res_raw: Uint8Array.of(byte) })) },
  ], { dump: true });

test("one dump answers narrower questions, in rdma's order", async () => {
  const replay = await replayOf(devices("a"), qpDump([qp(30, 2), qp(20), qp(40, 0), qp(10)]));
  assert.equal(await numbers(replay), [40, 20, 10, 30]);
  assert.equal(await numbers(replay, { port: 2 }), [30]);
  assert.equal(await numbers(replay, { port: null }), [40]);
  assert.equal(await numbers(replay, { id: 10 }), [10]);
  assert.equal(await numbers(replay, { id: 10, port: 2 }), []);
});

test("a repeated row shows once, but each port has its own QP 1", async () => {
  const dump = qpDump([qp(1, 1), qp(1, 2), qp(9), qp(9, 1, { res_state: "ERR" })]);
  const found = await rows(await replayOf(devices("a"), dump));
  assert.equal(found, [qp(1, 1), qp(9, 1, { res_state: "ERR" }), qp(1, 2)]);
});

test("a port's dump speaks only for its port", async () => {
  const alone = await replayOf(devices("a"), qpDump([qp(5)], { port_index: 1 }));
  assert.equal(await numbers(alone, { port: 1 }), [5]);
  for (const query of [{}, { port: 2 }, { port: null }]) {
    assert.is((await failureOf(rows(alone, query))).code, "not_recorded");
  }
  const later = await replayOf(devices("a"), qpDump([qp(4), qp(6, 2), qp(7, 0)]), qpDump([qp(5)], { port_index: 1 }));
  assert.equal(await numbers(later), [7, 5, 6]);
});

test("a complete dump replaces, and an incomplete one only adds", async () => {
  const first = [devices("a"), qpDump([qp(4), qp(5)])];
  assert.equal(await numbers(await replayOf(first, qpDump([qp(6)]))), [6]);
  assert.equal(await numbers(await replayOf(first, qpDump([]))), []);
  assert.equal(await numbers(await replayOf(first, qpDump([qp(6)]).slice(0, -1))), [4, 5, 6]);
  assert.equal(await numbers(await replayOf(first, qpDump([qp(6)]).slice(1))), [4, 5, 6]);
});

test("part of a dump is shown, and said to be part", async () => {
  const whole = capture(devices("a"), qpDump([qp(4), qp(5)]));
  const replay = await openCapture(whole.subarray(0, whole.length - 80));
  assert.equal(await numbers(replay), [4]);
  assert.equal(replay.remarks(), ["The capture holds only part of the qp list of a."]);
  assert.is(replay.damage.code, "truncated");
});

test("a dump that is under way at --at does not count yet", async () => {
  const [request, row, done] = qpDump([qp(6)]);
  const replay = await openCapture(capture(devices("a"), qpDump([qp(4)]), 1, request, row, 3, done), { at: "+2s" });
  assert.equal(await numbers(replay), [4]);
});

test("a single get updates one row, and answers for no other", async () => {
  const get = exchange("RES_QP_GET", { dev_index: 0, port_index: 1, res_lqpn: 5 }, [
    { dev_index: 0, dev_name: "a", ...qp(5, 1, { res_state: "ERR" }) },
  ]);
  const alone = await replayOf(devices("a"), get);
  assert.equal(await rows(alone, { port: 1, id: 5 }), [qp(5, 1, { res_state: "ERR" })]);
  assert.equal(await numbers(alone, { id: 5 }), [5]);
  assert.is((await failureOf(rows(alone, { port: 1 }))).code, "not_recorded");
  const states = (await rows(await replayOf(devices("a"), qpDump([qp(5), qp(6)]), get))).map((row) => row.res_state);
  assert.equal(states, ["ERR", undefined]);
});

test("a driver's QPs show only when asked for, and outlive a dump that did not ask", async () => {
  const detailed = qpDump([qp(4), qp(8, 1, { res_type: "DRIVER" })], { driver_details: 1 });
  const replay = await replayOf(devices("a"), detailed, qpDump([qp(5)]));
  assert.equal(await numbers(replay), [5]);
  assert.equal((await numbers(replay, { driverDetails: true })).sort(), [5, 8]);
  const plain = await replayOf(devices("a"), qpDump([qp(5)]));
  assert.equal(await numbers(plain, { driverDetails: true }), [5]);
  assert.match(plain.remarks()[0], "did not ask for a driver's own QPs");
});

test("raw rows answer only the question that they were asked for", async () => {
  const replay = await replayOf(devices("a"), rawDump([1, 1, 2]), rawDump([1, 1], { port_index: 1 }));
  const bytes = async (query) => (await rows(replay, { raw: true, ...query })).map((row) => row.res_raw[0]);
  assert.equal(await bytes({}), [1, 1, 2]);
  assert.equal(await bytes({ port: 1 }), [1, 1]);
  for (const query of [{ port: 2 }, { port: 1, id: 3 }]) {
    assert.is((await failureOf(bytes(query))).code, "not_recorded");
  }
});

test("a recorded error names the operation, the device and the cause, until a dump succeeds", async () => {
  const refused = exchange("RES_QP_GET_RAW", { dev_index: 0 }, [], { dump: true, errno: 1 });
  const error = await failureOf(rows(await replayOf(devices("a"), refused), { raw: true, port: 1 }));
  assert.is(error.message, "Cannot read the raw qp contexts of a: this needs CAP_NET_ADMIN. Run it as root (EPERM).");
  assert.equal([error.code, error.errno], ["kernel", 1]);
  assert.is((await rows(await replayOf(devices("a"), refused, rawDump([1])), { raw: true })).length, 1);
});

test("what was never asked is named", async () => {
  const error = await failureOf(rows(await replayOf(devices("a"), qpDump([])), {}, "mr"));
  assert.match(error.message, /does not show the mr list of a\. Capture it with `rdmamon resource show mr --write/);
});

test("interleaved dumps with one sequence number are paired by socket and device", async () => {
  const a = qpDump([qp(4), qp(5)], {}, { port_id: 1 }), b = qpDump([qp(6)], { dev_index: 1 }, { port_id: 2 });
  const empty = exchange("RES_MR_GET", { dev_index: 0 }, [], { dump: true, port_id: 3 });
  const replay = await replayOf(devices("a", "b"), a[0], b[0], empty[0], b[1], a[1], empty[1], b[2], a[2], a[3]);
  assert.equal([await numbers(replay), await numbers(replay, {}, "qp", 1), await rows(replay, {}, "mr")], [
    [4, 5],
    [6],
    [],
  ]);
  assert.equal(replay.remarks(), []);
});

test.run();
