import { test } from "uvu";
import * as assert from "uvu/assert";
import { decodeNetlink, encodeNetlink } from "../../../src/mod.ts";
import { randomNldevMessage } from "../../support/random-nldev.ts";
import { seeded } from "../../support/random.ts";
import { fromHex } from "../../support/wire.ts";

test("encodes a request byte for byte, in either byte order", () => {
  const request = { command: "SET", flags: 5, seq: 2, attributes: { dev_index: 3, dev_name: "ab", dev_dim: 1 } };
  assert.equal(
    encodeNetlink(request),
    fromHex("28000000 0214 0500 02000000 00000000  0800 0100 03000000  0700 0200 61620000  0500 5400 01000000"),
  );
  assert.equal(
    encodeNetlink({ ...request, big_endian: true }),
    fromHex("00000028 1402 0005 00000002 00000000  0008 0001 00000003  0007 0002 61620000  0005 0054 01000000"),
  );
});

test("sends the indices of optional counters without a wrapper", () => {
  const bytes = encodeNetlink({ command: "STAT_SET", attributes: { stat_hwcounters: [{ stat_hwcounter_index: 16 }] } });
  assert.equal(bytes.subarray(16), fromHex("0c00 5080 0800 5e00 10000000"));
});

test("what is encoded decodes to itself", () => {
  const random = seeded(1);
  for (let i = 0; i < 1500; i++) {
    const message = randomNldevMessage(random);
    const [{ frame: _frame, time: _time, protocol: _protocol, direction: _direction, ...decoded }] = decodeNetlink(
      encodeNetlink(message),
    );
    assert.equal(decoded, message);
  }
});

const circular = {};
circular.frmr_pool_key = circular;
const REFUSED = [
  [{ dev_dim: 256 }, /attributes\.dev_dim does not fit/],
  [{ dev_index: -1 }, /dev_index does not fit/],
  [{ dev_index: 1.5 }, /dev_index must be a whole number/],
  [{ res_mrlen: 2n ** 64n }, /res_mrlen does not fit/],
  [{ res_mrlen: 2 ** 53 + 2 }, /res_mrlen must be a whole number/],
  [{ driver_s32: 2 ** 31 }, /driver_s32 does not fit/],
  [{ res_qp: [{}, { res_state: "toString" }] }, /res_qp\[1\]\.res_state must be .* one of RESET/],
  [{ res_qp: [null] }, /res_qp must be an array of objects/],
  [{ dev_nam: "x" }, /dev_nam is not an nldev attribute/],
  [{ dev_name: "a\0b" }, /without NUL/],
  [{ res_raw: new Uint8Array(65532) }, /res_raw is longer/],
  [{ res_qp: [{ res_raw: new Uint8Array(40000) }, { res_raw: new Uint8Array(40000) }] }, /res_qp is longer/],
  [{ res_src_addr: { family: "INET", address: "300.0.0.1", port: 1 } }, /not a socket address/],
  [{ res_src_addr: null }, /not a socket address/],
  [circular, /nested more than 32/],
];
test("refuses a wrong value and names its path", () => {
  for (const [attributes, cause] of REFUSED) {
    assert.throws(
      () => encodeNetlink({ command: "SET", attributes }),
      (error) => error.code === "invalid" && cause.test(error.message),
      String(cause),
    );
  }
  assert.throws(() => encodeNetlink({ command: "DONE" }), /not an nldev command/);
});

test.run();
