import { test } from "uvu";
import * as assert from "uvu/assert";
import { devices, qp, qpDump } from "../../sources/replay/script.ts";
import { hnsQp, mlx5Qp } from "../../support/contexts.ts";
import { boundTo, fromCapture, rawDump, rawGet } from "./support.ts";

const show = (steps, ...args) => fromCapture(steps, "-r", "resource", "show", "qp", ...args);
const rows = async (steps, ...args) => JSON.parse((await show(steps, "--fields", "-j", ...args)).stdout);
const peers = (list) => list.map(({ number, remote_qpn }) => [number, remote_qpn]);

test("each context gets its number from its row, QP 1 too, and one that has gone meanwhile is passed over", async () => {
  const steps = [
    devices("hns_0"),
    qpDump([qp(1), qp(8, 1, { res_pid: 5 }), qp(9), qp(10, 2)]),
    rawGet(2 ** 24 + 1, hnsQp()),
    rawGet(8, hnsQp({ dqpn: 80 })),
    rawGet(9, undefined, { errno: 2 }),
    rawGet(10, hnsQp({ dqpn: 100 }), { port_index: 2 }),
  ];
  assert.equal(peers(await rows(steps)), [[1, undefined], [8, 80], [10, 100]]);
  assert.equal(peers(await rows(steps, "pid", "5")), [[8, 80]]);
  assert.match((await show(steps, "lqpn", "10", "--fields")).stdout, /^link hns_0\/2 lqpn 10 \(hns QP\)\n/);
  for (const link of [["link", "hns_0/1"], []]) {
    assert.equal(JSON.parse((await show(steps, ...link, "lqpn", "1", "-j")).stdout)[0].data, [...hnsQp()]);
  }
});

test("a QP without a port is found in the dump, unless a filter leaves doubt which it is", async () => {
  const [reset, connected] = [new Uint8Array(512), hnsQp({ dqpn: 80 })];
  const steps = [
    devices("hns_0"),
    qpDump([qp(6, 0), qp(7, 0), qp(8)]),
    rawGet(8, connected),
    rawDump([reset, reset, connected]),
  ];
  assert.equal((await rows(steps)).map(({ state, lqpn }) => [state, lqpn]), [
    ["RESET", undefined],
    ["RESET", undefined],
    ["RTS", 8],
  ]);
  assert.match((await rows(steps, "lqpn", "6"))[0].error, "no port yet");
});

test("a capture of rdma has only a dump, from which mlx5's QPs alone can be picked", async () => {
  const mlx5 = [devices("renamed"), rawDump([mlx5Qp(8, { remote_qpn: 80 }), mlx5Qp(9, { remote_qpn: 90 })])];
  assert.equal(peers(await rows(mlx5)), [[8, 80], [9, 90]]);
  assert.equal(peers(await rows(mlx5, "lqpn", "9")), [[9, 90]]);
  const hns = [devices("hns_0"), rawDump([hnsQp({ dqpn: 80 })])];
  assert.equal(peers(await rows(hns)), [[undefined, 80]]);
  const { code, stdout } = await show(hns, "lqpn", "9", "--fields");
  assert.equal([code, stdout], [1, ""]);
  assert.equal(peers(await rows([devices("hns_0"), rawGet(9, hnsQp({ dqpn: 90 }))], "lqpn", "9")), [[9, 90]]);
});

test("the driver is the one in sysfs, or else the one in the device's name, or the user's", async () => {
  const driverOf = async (name, notes, ...args) => {
    const [{ driver, error }] = await rows([devices(name), notes, rawDump([hnsQp()])], ...args);
    return [driver, error === undefined];
  };
  assert.equal(await driverOf("rocep125s0f0", [boundTo("rocep125s0f0", "hns3")]), ["hns", true]);
  assert.equal(await driverOf("hns_0", [boundTo("hns_0", "bnxt_en")]), ["bnxt_re", false]);
  assert.equal(await driverOf("hns_bond_0", []), ["hns", true]);
  assert.equal(await driverOf("rocep125s0f0", []), [null, false]);
  assert.equal(await driverOf("rocep125s0f0", [], "--driver", "hns"), ["hns", true]);
});

test("a device without raw dumps hides no other", async () => {
  const steps = [devices("rxe0", "hns_0"), rawDump([], { errno: 22 }), rawDump([hnsQp()], { dev_index: 1 })];
  const { code, stdout, stderr } = await show(steps, "--fields", "-j");
  assert.equal([code, JSON.parse(stdout).map(({ ifname }) => ifname)], [1, ["hns_0"]]);
  assert.match(stderr, "of rxe0: its driver has no raw dumps");
});

test("rdma's failure to ask for QP 1 is not reported as a missing QP", async () => {
  const { stderr } = await show([devices("rxe0"), rawGet(1, undefined, { errno: 2 })], "link", "rxe0/1", "lqpn", "1");
  assert.match(stderr, "asks for QP 0 and QP 1 by a number");
});

test("--diff compares a capture's first reading with its last, or those at --since and --at", async () => {
  const reading = (sent) => [qpDump([qp(8)]), rawGet(8, hnsQp({ sq_producer_idx: sent, sq_consumer_idx: 1 }))];
  const steps = [devices("hns_0"), 5, reading(2), 10, reading(5), 20, reading(9)];
  const moved = async (...args) => {
    const [{ lqpn, seconds, changes, queues }] = await rows(steps, "--diff", ...args);
    return [lqpn, seconds, changes.sq_producer_idx, queues[0].stalled];
  };
  assert.equal(await moved(), [8, 15, { before: 2, after: 9 }, true]);
  assert.equal(await moved("--at", "+12s"), [8, 5, { before: 2, after: 5 }, true]);
  assert.equal(await moved("--since", "+12s"), [8, 10, { before: 5, after: 9 }, true]);
  const { code, stderr } = await show([devices("hns_0"), reading(2)], "--diff");
  assert.is(code, 1);
  assert.match(stderr, "only one reading");
});

test("options that would do nothing are refused", async () => {
  assert.match((await fromCapture([], "resource", "show", "pd", "--fields")).stderr, "no raw pd contexts");
  assert.match((await show([], "--driver", "hns")).stderr, "Add -r --fields");
  assert.match((await show([], "--since", "+1s")).stderr, "Add --diff");
});

test.run();
