import { test } from "uvu";
import * as assert from "uvu/assert";
import { Lister } from "../../../src/analysis/processes/listing.ts";
import { devices, exchange, qp, qpDump, replayOf } from "../../sources/replay/script.ts";
import { hnsQp, mlx5Qp } from "../../support/contexts.ts";
import { fromCapture, rawDump, rawGet } from "../contexts/support.ts";

const connected = (lqpn, res_state = "RTS") => qp(lqpn, 1, { res_pid: 5, res_state, res_rqpn: 10 * lqpn });
const cmIds = (...res_cm_id) =>
  exchange("RES_CM_ID_GET", { dev_index: 0 }, [{ dev_index: 0, res_cm_id }], { dump: true });

async function ps(steps, ...args) {
  const { stdout, stderr } = await fromCapture(steps, "ps", "-j", ...args);
  return { connections: JSON.parse(stdout).owners.flatMap(({ connections }) => connections), stderr };
}

test("a peer is taken only from a context whose state, remote QP and number agree with netlink's row", async () => {
  const steps = [
    devices("mlx5_0"),
    qpDump([connected(2), connected(3), connected(4), connected(5), connected(6), connected(7), connected(8)]),
    cmIds(),
    rawGet(2, mlx5Qp(2, { remote_qpn: 20 })),
    rawGet(3, mlx5Qp(3, { remote_qpn: 31 })),
    rawGet(4, mlx5Qp(4, { remote_qpn: 40, state: 6 })),
    rawGet(5, mlx5Qp(55, { remote_qpn: 50 })),
    rawGet(6, undefined, { errno: 2 }),
    rawGet(7, mlx5Qp(7, { remote_qpn: 70 }).subarray(0, 100)),
    rawGet(8, mlx5Qp(8, { remote_qpn: 80, address: "", "primary_address_path.rlid": 12 })),
  ];
  const { connections, stderr } = await ps(steps, "--connections");
  assert.equal(connections, [
    { state: "RTS", peer: { family: "INET", address: "192.0.2.7", port: 0 }, qp: 2, remote_qp: 20 },
    { state: "RTS", peer_lid: 12, qp: 8, remote_qp: 80 },
  ]);
  assert.match(stderr, /No peer is shown for 5 QPs .* do not agree with netlink/);
  assert.match(
    (await fromCapture(steps, "ps", "--connections")).stdout,
    /RTS +- +192\.0\.2\.7 QP 20 +2\n.* LID 12 QP 80 +8\n/,
  );
  assert.equal((await ps(steps)).connections, []);
});

test("a QP of the RDMA CM is not listed twice", async () => {
  const cmId = { port_index: 1, res_cm_idn: 1, res_lqpn: 2, res_pid: 5, res_state: "CONNECT" };
  const contexts = [rawGet(2, hnsQp({ dqpn: 20 })), rawGet(3, hnsQp({ dqpn: 30, dgid: "2001:db8::3" }))];
  const { connections, stderr } = await ps([
    devices("hns_0"),
    qpDump([connected(2), connected(3)]),
    cmIds(cmId),
    contexts,
  ], "--connections");
  assert.equal(connections.map(({ state, qp, peer }) => [state, qp, peer?.address]), [["CONNECT", 2, undefined], [
    "RTS",
    3,
    "2001:db8::3",
  ]]);
  assert.not.match(stderr, "No peer");
});

test("it says why there are no peers", async () => {
  const reason = async (name, ...steps) =>
    (await ps([devices(name), qpDump([connected(2)]), cmIds(), steps], "--connections")).stderr;
  assert.match(await reason("mlx5_0", rawGet(2, undefined, { errno: 1 })), "need CAP_NET_ADMIN");
  assert.match(await reason("mlx5_0"), "the capture lacks their contexts");
  assert.match(await reason("bnxt_re0"), "no layout is known");
  assert.match(await reason("hns_0", rawDump([hnsQp({ dqpn: 20 })])), "do not name them");
  assert.not.match(await reason("mlx5_0", rawDump([mlx5Qp(2, { remote_qpn: 20 })])), "No peer");
});

test("a slow adapter is asked only until the budget is spent, and about failed QPs first", async () => {
  const rows = [connected(2), connected(3), connected(4), connected(5, "ERR")];
  const contexts = rows.map(({ res_lqpn, res_rqpn, res_state }) =>
    rawGet(res_lqpn, mlx5Qp(res_lqpn, { remote_qpn: res_rqpn, state: res_state === "ERR" ? 6 : 3 }))
  );
  const source = await replayOf(devices("mlx5_0"), qpDump(rows), cmIds(), contexts);
  const resources = source.resources.bind(source);
  let clock = 0;
  source.now = () => ({ time: clock, clock });
  source.resources = (kind, device, query) => {
    if (query?.raw) clock += 1500;
    return resources(kind, device, query);
  };
  const lister = new Lister(true);
  for (let listing = 0; listing < 2; listing++) {
    const { owners, problems } = await lister.list(source, await source.devices());
    assert.equal(owners[0].connections.map(({ qp }) => qp), [5, 2]);
    assert.match(problems.join(), /2 QPs .* took too long/);
  }
});

test.run();
