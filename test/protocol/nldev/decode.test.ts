import { test } from "uvu";
import * as assert from "uvu/assert";
import { parseLayout } from "../../../src/protocol/core/layout.ts";
import { renderNetlink } from "../../../src/protocol/core/netlink.ts";
import { decodeNetlink } from "../../../src/mod.ts";
import { Format } from "../../../src/protocol/schema/abi.ts";
import { ATTRIBUTES, COMMANDS } from "../../../src/protocol/schema/nldev.ts";
import { toJson } from "../../../src/base/text/json.ts";
import { big, decodeAll, fromHex, join, little, netlinkPacket, utf8 } from "../../support/wire.ts";

const id = Object.fromEntries(Object.entries(ATTRIBUTES).map(([name, spec]) => [name, spec.id]));
const { attribute, message, nldev, string, u16, u32, u64 } = little;

/** Decodes one message, and checks that its JSON says the same, without a repeated key. */
function decode(bytes) {
  const [decoded, ...others] = decodeNetlink(bytes);
  assert.equal(others, []);
  assert.is(renderNetlink(bytes, Format.Json), `${toJson(decoded)}\n`);
  return decoded;
}

const qpTable = (...rows) => attribute(id.res_qp, rows.map((row) => attribute(id.res_qp_entry, row)));

for (const [name, order] of Object.entries({ little, big })) {
  test(`decodes each kind of value from a ${name}-endian host`, () => {
    const address = (family, rest) => join(order.u16(family), rest, new Uint8Array(126 - rest.length));
    const decoded = decode(order.message(
      0x140b,
      { flags: 2, seq: 0x01020304, portId: 77 },
      order.attribute(id.dev_index, order.u32(4294967295)),
      order.string(id.dev_name, "mlx5_0"),
      order.attribute(0),
      order.attribute(id.node_guid, order.u64(2n ** 64n - 1n)),
      order.attribute(id.res_raw, fromHex("00ff10")),
      order.attribute(
        id.res_cm_id | 0x8000,
        order.attribute(
          id.res_cm_id_entry,
          order.attribute(id.res_state, 8),
          order.attribute(id.res_ps, order.u32(0x106)),
          order.attribute(id.res_src_addr, address(2, fromHex("1c06 c0000201"))),
          order.attribute(
            id.res_dst_addr,
            address(10, join(fromHex("0050 00000000 fe80000000000000 0000000000000001"), order.u32(3))),
          ),
        ),
      ),
    ));
    assert.equal(decoded, {
      frame: 1,
      time: null,
      protocol: "nldev",
      command: "RES_CM_ID_GET",
      direction: "reply",
      seq: 0x01020304,
      flags: 2,
      port_id: 77,
      ...order === big && { big_endian: true },
      attributes: {
        dev_index: 4294967295,
        dev_name: "mlx5_0",
        node_guid: 18446744073709551615n,
        res_raw: fromHex("00ff10"),
        res_cm_id: [{
          res_state: "LISTEN",
          res_ps: "TCP",
          res_src_addr: { family: "INET", address: "192.0.2.1", port: 7174 },
          res_dst_addr: { family: "INET6", address: "fe80::1", port: 80, scope_id: 3 },
        }],
      },
    });
  });
}

test("writes every size of number exactly", () => {
  for (let power = 1n; power < 2n ** 64n; power *= 10n) {
    for (const value of [power - 1n, power, power + 1n]) {
      const small = Number(value % 2n ** 32n);
      const decoded = decode(nldev(1, attribute(id.res_mrlen, u64(value)), attribute(id.res_lqpn, u32(small))));
      assert.equal(decoded.attributes, { res_mrlen: value, res_lqpn: small });
    }
  }
});

test("writes IPv6 addresses in their canonical form", () => {
  const cases = {
    "00000000000000000000000000000000": "::",
    "20010db8000000000001000000000001": "2001:db8::1:0:0:1",
    "20010db8000000010001000100010001": "2001:db8:0:1:1:1:1:1",
    "00010000000000020000000000000000": "1:0:0:2::",
    "00000000000000000000ffffc0000201": "::ffff:192.0.2.1",
  };
  for (const [hex, text] of Object.entries(cases)) {
    const decoded = decode(nldev(11, attribute(id.res_src_addr, u16(10), new Uint8Array(6), fromHex(hex), u32(0))));
    assert.is(decoded.attributes.res_src_addr.address, text);
  }
});

test("a type or state is named by what it describes", () => {
  const [type, state] = [attribute(id.res_type, 2), attribute(id.res_state, 5)];
  assert.equal(decode(nldev(COMMANDS.RES_QP_GET, type, state)).attributes, { res_type: "RC", res_state: "SQE" });
  assert.equal(decode(nldev(COMMANDS.RES_CM_ID_GET, type, state)).attributes, { res_type: "RC", res_state: "CONNECT" });
  const srq = attribute(id.res_srq, attribute(id.res_srq_entry, type, qpTable(type)));
  assert.equal(decode(nldev(COMMANDS.RES_SRQ_GET, srq)).attributes.res_srq, [{
    res_type: "TM",
    res_qp: [{ res_type: "RC" }],
  }]);
});

test("the last of a repeated attribute wins", () => {
  const row = [attribute(id.res_type, 3), attribute(id.res_lqpn, u32(9)), attribute(id.res_type, 255)];
  assert.equal(decode(nldev(10, qpTable(row, row[1]))).attributes.res_qp, [{ res_lqpn: 9, res_type: "DRIVER" }, {
    res_lqpn: 9,
  }]);
});

test("a driver's table keeps its order, types and repeated keys", () => {
  const key = (text) => string(id.driver_string, text);
  const bytes = nldev(
    10,
    attribute(
      id.driver,
      [key("idx"), attribute(id.driver_s32, u32(-2)), key("idx"), attribute(id.driver_s64, u64(-(2n ** 63n)))],
      [key("mask"), attribute(id.driver_print_type, 1), attribute(0), attribute(id.driver_u64, u64(255))],
      attribute(id.driver_entry, key("odp"), key("implicit")),
      [key("new"), attribute(900, 1, 2)],
    ),
  );
  assert.equal(decode(bytes).attributes.driver, [
    { key: "idx", type: "s32", value: -2 },
    { key: "idx", type: "s64", value: -(2n ** 63n) },
    { key: "mask", type: "u64", print_type: "HEX", value: 255n },
    { key: "odp", type: "string", value: "implicit" },
    { key: "new", type: 900, value: fromHex("0102") },
  ]);
  assert.match(renderNetlink(bytes, Format.Tree), "\n    mask: 0xff\n    odp: implicit\n");
});

test("unknown commands, attributes and enum values are kept by number and bytes", () => {
  const body = join(attribute(999, 1, 2, 3), attribute(id.port_state, 42), attribute(999));
  const { command, payload, attributes, error } = decode(nldev(700, body));
  assert.equal([command, payload, error], [700, body, undefined]);
  assert.equal(attributes, {
    port_state: 42,
    unknown: [{ type: 999, data: fromHex("010203") }, { type: 999, data: fromHex("") }],
  });
});

test("names stay text", () => {
  const name = join(utf8('a"\\\n\x1b[2J\u009bé😀'), fromHex("ff c3 eda080 c080"));
  const bytes = nldev(1, string(id.dev_name, name)), invalid = "\\xff\\xc3\\xed\\xa0\\x80\\xc0\\x80";
  assert.is(JSON.parse(renderNetlink(bytes, Format.Json)).attributes.dev_name, `a"\\\n\x1b[2J\u009bé😀${invalid}`);
  assert.is(decodeNetlink(bytes)[0].attributes.dev_name, `a"\\\n\x1b[2J\u009bé😀${invalid}`);
  assert.match(renderNetlink(bytes, Format.Line), `dev_name=a"\\\\x0a\\x1b[2J\\x9bé😀${invalid}\n`);
});

test("an error has its number, its request and its extended ACK", () => {
  const request = message(0x1402, { flags: 5, seq: 8 }, attribute(id.dev_index, u32(3)));
  const ack = [string(1, "Attribute failed policy validation"), attribute(2, u32(16)), attribute(3, 7)];
  const decoded = decode(message(2, { flags: 0x200, seq: 8 }, u32(-22), request, ack));
  assert.equal([decoded.command, decoded.errno, decoded.errno_name], ["ERROR", 22, "EINVAL"]);
  assert.equal(decoded.request, { command: "SET", seq: 8, flags: 5, port_id: 0, attributes: { dev_index: 3 } });
  assert.equal(decoded.extended_ack, {
    message: "Attribute failed policy validation",
    offset: 16,
    unknown: [{ type: 3, data: fromHex("07") }],
  });
  const capped = decode(message(2, { flags: 0x300 }, u32(-1), request.subarray(0, 16), ack[1]));
  assert.equal([capped.request.attributes, capped.extended_ack], [undefined, { offset: 16 }]);
});

test("a dump's error arrives in DONE", () => {
  const { command, errno_name, extended_ack } = decode(message(3, { flags: 0x202 }, u32(-90), string(1, "too big")));
  assert.equal([command, errno_name, extended_ack], ["DONE", "EMSGSIZE", { message: "too big" }]);
});

test("the other RDMA clients get operation names and raw attributes", () => {
  const gid = new Uint8Array(16).fill(1), header = new Uint8Array(68).fill(2);
  const resolve = decode(message(4 << 10, { flags: 1 }, header, attribute(0x2004, gid)));
  assert.equal([resolve.protocol, resolve.client, resolve.operation, resolve.header], [
    "netlink",
    "LS",
    "RESOLVE",
    header,
  ]);
  assert.equal(resolve.raw_attributes, [{ type: 0x2004, data: gid }]);
  const hello = decode(message(2 << 10 | 8, {}, attribute(1, u16(4))));
  assert.equal([hello.client, hello.operation, hello.raw_attributes], ["IWCM", "HELLO", [{ type: 1, data: u16(4) }]]);
  const unknown = decode(message(9 << 10 | 1, {}, 1, 2, 3, 4));
  assert.equal([unknown.client, unknown.operation, unknown.payload], [9, 1, fromHex("01020304")]);
});

const lqpn = attribute(id.res_lqpn, u32(1));
const nested = (depth) => depth === 0 ? lqpn : attribute(id.frmr_pool_key, nested(depth - 1));
const FAULTS = {
  "a value of the wrong size": [
    nldev(10, qpTable(lqpn, attribute(id.res_pid, 1))),
    "bad_size",
    36,
    "res_qp[1].res_pid",
  ],
  "an attribute longer than its row": [
    nldev(10, qpTable(join(u16(40), u16(21), u32(0)))),
    "bad_length",
    24,
    "res_qp[0]",
  ],
  "an attribute of length zero": [nldev(10, lqpn, u32(0)), "bad_length", 24, ""],
  "stray bytes": [nldev(10, attribute(id.res_qp, 1, 2)), "stray_bytes", 20, "res_qp"],
  "a short address": [nldev(11, attribute(id.res_src_addr, u16(10), u16(0))), "bad_size", 16, "res_src_addr"],
  "a driver's key without a value": [
    nldev(10, attribute(id.driver, string(id.driver_string, "k"))),
    "bad_driver_table",
    20,
    "driver",
  ],
  "a message longer than its packet": [message(0x1401, { length: 200 }, lqpn), "bad_length", 0, ""],
  "an error without its number": [message(2, {}), "bad_size", 16, ""],
  "nesting over 32": [nldev(1, nested(40)), "too_deep", 16 + 4 * 32, new Array(33).fill("frmr_pool_key").join(".")],
};
for (const [name, [bytes, ...expected]] of Object.entries(FAULTS)) {
  test(`reports ${name} with its offset and path`, () => {
    const { code, offset, path } = decode(bytes).error;
    assert.equal([code, offset, path], expected);
  });
}

test("nesting of 32 is allowed", () => {
  assert.is(decode(nldev(1, nested(32))).error, undefined);
});

test("a fault costs neither the other rows nor the next message", () => {
  const [first, second] = decodeNetlink(join(FAULTS["a value of the wrong size"][0], nldev(1, lqpn)));
  assert.equal(first.attributes.res_qp, [{ res_lqpn: 1 }, { unknown: [{ type: id.res_pid, data: fromHex("01") }] }]);
  assert.equal([second.error, second.attributes], [undefined, { res_lqpn: 1 }]);
});

test("a message cut by the snap length says so, and keeps its start", async () => {
  const whole = netlinkPacket(nldev(10, lqpn, qpTable(lqpn, lqpn)));
  const { messages } = await decodeAll(
    join(little.pcapHeader(), little.pcapRecord(whole.subarray(0, 50), { original: whole.length })),
  );
  assert.equal([messages[0].error.code, messages[0].attributes], ["cut_short", { res_lqpn: 1 }]);
});

test("the layout gives each field its bytes", () => {
  const flatten = ({ label, offset, length, children }) => [[label, offset, length], ...children.flatMap(flatten)];
  assert.equal(flatten(parseLayout(renderNetlink(nldev(10, qpTable(lqpn)), Format.Layout))).slice(1), [
    ["res_qp", 16, 16],
    ["res_qp_entry", 20, 12],
    ["res_lqpn: 1", 24, 8],
  ]);
});

test.run();
