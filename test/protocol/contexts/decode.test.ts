import { test } from "uvu";
import * as assert from "uvu/assert";
import { CONTEXT_LAYOUTS, decodeContext } from "../../../src/contexts.ts";
import * as made from "../../support/contexts.ts";
import { FIXTURE_CONTEXTS, hnsQp, INFO, mlx5Dump, mlx5Qp, segment, struct, TERMINATE } from "../../support/contexts.ts";
import { big, join, little, utf8 } from "../../support/wire.ts";

const hns = (kind, bytes) => decodeContext(kind, bytes, { driver: "hns" });

function assertRefused(context, reason) {
  assert.match(context.error ?? "It was decoded.", reason);
  assert.is(context.fields, undefined);
}

for (const [i, { driver, kind, bytes, expect: { fields, ...meaning } }] of FIXTURE_CONTEXTS.entries()) {
  test(`fixture ${i}, ${driver}'s ${kind}, has the values that were written into it`, () => {
    const context = decodeContext(kind, bytes, driver === "hns" ? { driver } : {});
    assert.is(context.driver, driver);
    for (const [key, value] of Object.entries(meaning)) assert.is(context[key], value, key);
    for (const [name, value] of Object.entries(fields)) assert.is(Number(context.fields[name]), value, name);
  });

  test(`fixture ${i} is refused at every length that is no layout's`, () => {
    for (let length = 0; length < bytes.length; length++) {
      if (driver === "hns" && length === 512) continue;
      const context = decodeContext(kind, bytes.subarray(0, length), { driver });
      assert.is(context.fields, undefined, `${length} bytes`);
      assert.equal(context.data, bytes.slice(0, length));
    }
  });
}

test("every field lies within its layout, and none overlaps another but hns's one known pair", () => {
  for (const { name: layout, size, fields } of CONTEXT_LAYOUTS) {
    const places = Object.entries(fields).filter(([name]) => name !== "v2_irrl_head").sort(([, a], [, b]) =>
      a[0] - b[0]
    );
    let end = 0;
    for (const [name, [bit, width]] of places) {
      assert.ok(bit >= end, `${layout} ${name}`);
      end = bit + width;
    }
    assert.ok(end <= 8 * size, layout);
  }
});

test("Linux 6.1's words are read in its order, and say nothing of the peer", () => {
  const words = new Array(34).fill(0);
  Object.assign(words, { 0: 3, 6: 4, 8: 70, 9: 60, 11: 2, 12: 65530, 13: 7, 15: 9, 22: 7, 23: 5, 33: 1 });
  const qp = hns("qp", join(words.map(little.u32)));
  assert.equal([qp.layout, qp.state, qp.fields.tx_cqn, qp.fields.rq_rty_tx_err], ["linux-6.1", "RTS", 4, 1]);
  assert.equal(qp.retries, { limit: 7, current: 5 });
  assert.equal(qp.queues.map(({ depth, outstanding }) => [depth, outstanding]), [[128, 10], [512, 8]]);
  assert.equal(["remote_qpn", "mtu", "gid_index", "rnr_retries"].filter((key) => key in qp), []);
  const mr = hns("mr", join([1, 2, 768, 16, 1, 32, 2, 2, 0].map(little.u32)));
  assert.equal([mr.length, mr.fields.lkey, mr.access], [2n ** 32n + 16n, 768, undefined]);
  const cq = hns("cq", join([1, 7, 0, 9, 9, 4, 1, 0, 0, 0, 0, 0, 1, 6, 0].map(little.u32)));
  assert.equal(cq.queues, [{ queue: "completion", depth: 128, producer: 9, consumer: 4, outstanding: 5 }]);
});

test("states have rdma's names, and enums the driver's", () => {
  assert.equal(
    [0, 1, 2, 3, 4, 5, 6, 7].map((qp_st) => hns("qp", hnsQp({ qp_st })).state).join(),
    "RESET,INIT,RTR,RTS,SQD,SQE,ERR,SQD",
  );
  const states = [0, 4, 5, 6, 7, 9, 15].map((state) => decodeContext("qp", mlx5Qp(9, { state })).state);
  assert.equal(states.join(), "RESET,SQE,SQD,ERR,SQD,UNKNOWN,UNKNOWN");
  const { names } = decodeContext("qp", mlx5Qp(9, { state: 4, st: 5, mtu: 6 }));
  assert.equal([names.state, names.st, names.mtu], ["SQER", "DCI", undefined]);
});

test("a QP that is not connected has no peer, and one on InfiniBand has a LID", () => {
  const idle = decodeContext("qp", mlx5Qp(9, { state: 1, address: "" }));
  assert.equal(["remote_qpn", "remote_address", "gid_index", "mtu", "retries"].filter((key) => key in idle), []);
  const routed = decodeContext("qp", mlx5Qp(9, { address: "", remote_qpn: 5, "primary_address_path.rlid": 12 }));
  assert.equal([routed.remote_lid, routed.remote_address], [12, undefined]);
  assert.is(decodeContext("qp", mlx5Qp(9)).gid_index, 0);
});

test("a queue's indices wrap, an impossible distance has no number, and a queue that is not there is not listed", () => {
  const queues = (values) => decodeContext("qp", mlx5Qp(9, values)).queues;
  assert.is(queues({ sw_sq_wqebb_counter: 3, hw_sq_wqebb_counter: 65535 })[0].outstanding, 4);
  assert.is(queues({ sw_sq_wqebb_counter: 256 })[0].outstanding, 256);
  assert.is(queues({ sw_sq_wqebb_counter: 257 })[0].outstanding, undefined);
  assert.equal(queues({ no_sq: 1, rq_type: 1 }), []);
  assert.equal(hns("qp", hnsQp({ srq_en: 1 })).queues.map(({ queue }) => queue), ["send"]);
});

test("mlx5's extension says why a QP failed, and a key can span all memory", () => {
  const payload = struct("query_qp_out+extension", { state: 6 });
  payload[272 + 15] = 0x15;
  assert.is(decodeContext("qp", mlx5Dump(0x4000, 9, payload)).syndrome, "TRANSPORT_RETRY_EXC_ERR");
  const key = decodeContext(
    "mr",
    mlx5Dump(0x4030, 9, struct("query_mkey_out", { length64: 1, access_mode_4_2: 1, rr: 1 })),
  );
  assert.equal([key.length, key.access_mode, key.access, key.firmware], [
    2n ** 64n,
    "SW_ICM",
    ["remote_read"],
    "28.41.1000",
  ]);
});

test("the resource is the segment that the command calls, whatever its type and place", () => {
  const payload = struct("query_cq_out", { log_cq_size: 4 });
  const other = segment(0x4020, big.u32(7));
  const cq = decodeContext("cq", join(INFO, made.command(0x77, 5), other, made.resource(0x77, 5, payload), TERMINATE));
  assert.equal([cq.number, cq.fields.log_cq_size], [5, 4]);
  assert.equal(cq.segments.map(({ name }) => name), ["info", "command", "unknown", "resource", "terminate"]);
});

test("broken framing is refused, with the reason", () => {
  const payload = struct("query_qp_out", {});
  const [call, qp] = [made.command(0x4000, 5), made.resource(0x4000, 5, payload)];
  const failed = payload.with(0, 5);
  const error = segment(0xfffc, big.u32(0x2a), new Uint8Array(8), utf8("no such QP\x1b".padEnd(32, "\0")));
  const cases = [
    [join(INFO, call, error, TERMINATE), /error instead of the context: "no such QP\?" \(syndrome 0x2a\)/],
    [join(INFO, call, qp), /without a terminate segment/],
    [join(INFO, call, TERMINATE), /has 0 segments of the type/],
    [join(INFO, qp, TERMINATE), /has 0 segments of the type/],
    [join(INFO, call, qp, qp, TERMINATE), /has 2 segments of the type/],
    [join(INFO, big.u32(0x1234), TERMINATE), /claims 0 bytes/],
    [join(INFO, segment(0xfffa), TERMINATE), /command segment at byte 16 claims 4 bytes/],
    [join(mlx5Qp(5), mlx5Qp(6)), /328 bytes follow the terminate segment/],
    [join(INFO, new Array(300).fill(segment(1)), TERMINATE), /more than 256 segments/],
    [mlx5Dump(0x4000, 5, failed), /query failed \(status 0x5/],
    [mlx5Dump(0x4000, 5, new Uint8Array(4)), /payload has 4 bytes, but mlx5's QP has 272 or 464/],
    [mlx5Dump(0x4020, 5, payload), /Decode it as cq/],
  ];
  for (const [bytes, reason] of cases) assertRefused(decodeContext("qp", bytes), reason);
  assertRefused(decodeContext("srq", mlx5Dump(0x77, 5, payload)), /no raw dump of kind srq/);
});

test("the driver is never guessed from the size", () => {
  assertRefused(decodeContext("qp", hnsQp()), /do not tell the driver/);
  assert.is(decodeContext("qp", hnsQp()).driver, null);
  assertRefused(decodeContext("qp", hnsQp(), { driver: "bnxt_re" }), /No layout is known for the driver bnxt_re/);
  assertRefused(decodeContext("qp", hnsQp(), { driver: "mlx5_core" }), /starts with an info segment/);
  assertRefused(hns("cq", mlx5Qp(5).subarray(0, 64)), /starts as mlx5's do/);
});

test("wrong arguments throw, and the result shares no memory with the input", () => {
  assert.throws(() => decodeContext("pd", hnsQp()), /one of qp, cq, mr, srq/);
  assert.throws(() => decodeContext("qp", [1, 2]), /Uint8Array/);
  assert.throws(() => decodeContext("qp", hnsQp(), "hns"), /driver: "hns"/);
  const bytes = hnsQp();
  const { fields } = hns("qp", bytes);
  bytes.fill(0);
  assert.is(fields.dgid[15], 8);
});

test.run();
