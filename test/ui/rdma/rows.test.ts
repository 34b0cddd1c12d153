// What Soft-RoCE never sends, and where rdmamon's rows are more exact than `rdma`'s.
import { test } from "uvu";
import * as assert from "uvu/assert";
import { encodeNetlink } from "../../../src/protocol/nldev/encode.ts";
import { formatEvent } from "../../../src/ui/rdma/commands/monitor.ts";
import { toRecord } from "../../../src/ui/rdma/fields.ts";
import { rowToJson, rowToText } from "../../../src/ui/rdma/render.ts";
import { resourceRow } from "../../../src/ui/rdma/rows/resources.ts";
import { cli } from "../../support/cli.ts";
import { evenLines } from "./support/compare.ts";
import { answer, DEVICES, toPcap } from "./support/made-up-kernel.ts";

const [ACK, DUMP] = [0x5, 0x305];
const DEVICE = { index: 0, name: "ib0" };

/** Asks the made-up kernel for its devices and for `requests`, then asks rdmamon about that traffic. */
async function ask(line, requests = [], devices = DEVICES) {
  const traffic = [["GET", DUMP, {}], ...requests].flatMap(([command, flags, attributes], seq) => {
    const request = encodeNetlink({ command, flags, attributes, seq: seq + 1 });
    return [request, ...answer(request, devices)];
  });
  const { code, stdout, stderr } = await cli(["--from", "-", ...line.split(" ")], { stdin: toPcap(traffic) });
  assert.equal([code, stderr], [0, ""]);
  return evenLines(stdout);
}

test("devices show their firmware, and sub-devices their parent", async () => {
  const guids = "node_guid 0c42:a103:0016:0c50 sys_image_guid ffff:0000:0000:00a1";
  assert.equal(await ask("dev"), [
    `0: ib0: node_type ca protocol ib fw 28.39.1002 ${guids}`,
    `3: smi0: node_type rnic protocol iw ${guids} type smi parent ib0`,
    `4: opa0: node_type unknown protocol opa ${guids}`,
  ]);
});

test("each InfiniBand port shows its subnet and LIDs", async () => {
  const ports = [1, 2].map((port_index) => ["PORT_GET", ACK, { dev_index: 0, port_index }]);
  assert.equal(await ask("link show ib0", ports), [
    "link ib0/1 subnet_prefix fe80:0000:0000:0000 lid 49151 sm_lid 1 lmc 2 state ACTIVE physical_state LINK_UP",
    "link ib0/2 subnet_prefix fe80:0000:0000:0000 lid 0 sm_lid 1 lmc 2 state INIT physical_state ARMED netdev ibs1",
  ]);
});

test("a switch has port 0", async () => {
  const devices = [{
    info: { dev_index: 1, dev_name: "sw0", port_index: 0, dev_node_type: "SWITCH" },
    ports: { 0: { lid: 3, port_state: "ACTIVE", cap_flags: 0x1_0000_0002n } },
    res_qp: [{ res_lqpn: 0, res_type: "SMI", res_kern_name: "ib_core" }],
  }];
  const requests = [["PORT_GET", ACK, { dev_index: 1, port_index: 0 }], ["RES_QP_GET", DUMP, { dev_index: 1 }]];
  assert.equal(await ask("-d link", requests, devices), ["link sw0/0 lid 3 state ACTIVE", "caps: <SM, SET_NODE_DESC>"]);
  assert.equal(await ask("res show qp link sw0/0", requests, devices), ["link sw0/- lqpn 0 type SMI comm [ib_core]"]);
  assert.equal(await ask("link", [], devices), [], "rdma does not ask for that port");
});

test("addresses and driver fields keep all their bits", async () => {
  const [mr] = await ask("res show mr dev ib0", [["RES_MR_GET", DUMP, { dev_index: 0 }]]);
  assert.match(mr, "rkey 0xfffffffe lkey 0x10 iova 0xffff888000001000 mrlen 1099511627776");
  assert.match(
    rowToJson(resourceRow("qp", DEVICE, DEVICES[0].res_qp[1], { details: 2 })),
    '"drv_lower":-1099511627776,"drv_lower_hex":-1,"drv_idx":4294967295,"drv_idx":4,"drv_wr_id":4611686018427387905}',
  );
});

test("a connection with an InfiniBand address is shown", () => {
  const res_src_addr = { family: "IB", address: "fe80::2:c903:1", pkey: 0xffff, service_id: 0x013f_1c06n };
  const row = resourceRow("cm_id", DEVICE, { res_cm_idn: 7, res_src_addr, res_dst_addr: { family: "UNSPEC" } });
  assert.equal(toRecord(row), { ifindex: 0, ifname: "ib0", "cm-idn": 7, "src-addr": "fe80::2:c903:1:7174" });
});

test("names stay text", () => {
  const name = 'a"\n\x1b[2J\x9b', processes = new Map([[1, { name }]]);
  const driver = [{ key: name, type: "string", value: name }];
  const row = resourceRow("ctx", { index: 0, name }, { res_pid: 1, driver }, { processes, details: 2 });
  const shown = 'a"\\x0a\\x1b[2J\\x9b';
  assert.is(rowToText(row), `dev ${shown} pid 1 comm ${shown} \n    drv_${shown} ${shown} \n`);
  assert.match(rowToJson(row), /^[ -~]+$/);
  assert.equal(JSON.parse(rowToJson(row)), { ifindex: 0, ifname: name, pid: 1, comm: name, [`drv_${name}`]: name });
});

test("unknown and inferred events are told apart", () => {
  const event = { kind: "kernel", time: 0, attributes: { event_type: 9, dev_index: 1, dev_name: "ib0" } };
  assert.is(formatEvent(event, {}), "[UNKNOWN 0x09]\tdev 1 ib0\n");
  assert.is(formatEvent({ ...event, kind: "inferred" }, {}), "[UNKNOWN 0x09]\tdev 1 ib0 (inferred)\n");
  assert.is(JSON.parse(formatEvent({ ...event, kind: "inferred" }, { json: true })).inferred, true);
});

test("an event's type from a recording stays text", () => {
  const event = { kind: "inferred", time: 0, attributes: { event_type: "\x1b[2J", dev_index: 1 } };
  assert.is(formatEvent(event, {}), "[\\x1b[2J]\tdev 1 (inferred)\n");
});

test.run();
