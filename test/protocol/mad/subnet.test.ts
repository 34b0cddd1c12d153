import { test } from "uvu";
import * as assert from "uvu/assert";
import { decodeMad, renderMad } from "../../../src/protocol/core/mad.ts";
import { encodeMad } from "../../../src/protocol/mad/encode.ts";
import { directedGet, perfGet, readHeader } from "../../../src/protocol/mad/gets.ts";
import { Format } from "../../../src/protocol/schema/abi.ts";
import { mad } from "../../support/fabric.ts";
import { big, fromHex } from "../../support/wire.ts";

const { u16, u32, u64 } = big;
const reply = (attribute, at) => mad({ madClass: 1, method: 0x81, attribute, at });
const GID = fromHex("fe800000000000000002c90300001491");

test("a directed route is written from its path, and read back up to its hop count", () => {
  const bytes = encodeMad({
    class: "SubnDirected",
    method: "Get",
    attribute: "PortInfo",
    modifier: 3,
    tid: 7,
    fields: { InitialPath: "0,1,17" },
  });
  const expected = mad({ madClass: 0x81, attribute: 0x15, at: { 7: 2, 23: 3, 32: u32(0xffffffff), 129: [1, 17] } });
  assert.equal(bytes, expected);
  assert.equal(directedGet(0x15, 3, [1, 17], 7), expected);
  expected[131] = 99;
  assert.match(renderMad(expected, Format.Line), /SubnDirected Get PortInfo .* modifier=3 InitialPath=0,1,17\n$/);
  expected[7] = 255;
  assert.is(decodeMad(expected).fields.InitialPath.split(",").length, 64);
});

test("the fast paths agree with the general ones", () => {
  const general = { class: "PerfMgt", method: "Get", attribute: "PortCounters", tid: 9, fields: { PortSelect: 5 } };
  assert.equal(perfGet(0x12, 5, 9).slice(), encodeMad(general));
  const returning = mad({ madClass: 0x81, method: 0x81, status: 0x801c, tid: 0x500000009, at: { 7: 4, 23: 2 } });
  assert.equal(readHeader(returning), {
    class: 0x81,
    method: 0x81,
    status: 0x1c,
    tid: 9,
    attribute: 0x12,
    modifier: 2,
    hopCount: 4,
  });
});

test("PortInfo has the extended speeds where the kernel reads them", () => {
  const { fields } = decodeMad(reply(0x15, { 95: 16, 120: 0x20, 124: u16(0x1c30), 126: 0x8f }));
  assert.equal(
    [fields.LinkWidthActive, fields.LinkSpeedExtActive, fields.LinkSpeedExtActive2, fields.CapabilityMask2],
    ["2X", "NDR", "XDR", 0x1c30],
  );
});

test("a node's description stays text", () => {
  const bytes = reply(0x10, { 64: [0x61, 0x1b, 0x22, 0xff, 0, 0x62] });
  assert.is(decodeMad(bytes).fields.NodeString.slice(0, 3), 'a\x1b"');
  assert.not.match(renderMad(bytes, Format.Line), "\x1b");
  assert.is(JSON.parse(renderMad(bytes, Format.Json)).fields.NodeString, decodeMad(bytes).fields.NodeString);
  assert.not.match(decodeMad(bytes).fields.NodeString, "b");
});

test("a partition table ends with its last key", () => {
  const bytes = reply(0x16, { 64: [u16(0xffff), u16(0), u16(0x8100)] });
  assert.equal(decodeMad(bytes).fields, { P_Keys: [0xffff, 0, 0x8100] });
});

const TRAPS = [
  [64, "GID_IN_SERVICE", { 80: GID }, { GIDAddr: "fe80::2:c903:0:1491" }],
  [128, "LINK_STATE_CHANGE", { 74: u16(12) }, { SwitchLID: 12 }],
  [129, "LINK_INTEGRITY", { 76: [u16(12), 14] }, { LIDAddr: 12, PortNo: 14 }],
  [131, "FLOW_CONTROL_WATCHDOG", { 76: [u16(12), 14] }, { LIDAddr: 12, PortNo: 14 }],
  [144, "LOCAL_CHANGE", { 76: [u16(12), 0, 1, u32(0x2651e84a), u16(1)] }, {
    LIDAddr: 12,
    OtherLocalChanges: 1,
    CapabilityMask: 0x2651e84a,
    ChangeFlags: 1,
  }],
  [145, "SYSTEM_IMAGE_GUID_CHANGE", { 76: [u16(12), u16(0), u64(5)] }, {
    LIDAddr: 12,
    SystemImageGUID: "0x0000000000000005",
  }],
  [256, "BAD_M_KEY", { 76: [u16(12), u16(0), 2, 0, u16(0x15), u32(3), u64(6)] }, {
    LIDAddr: 12,
    Method: 2,
    AttributeID: 0x15,
    AttributeModifier: 3,
    M_Key: "0x0000000000000006",
  }],
  [257, "BAD_P_KEY", { 76: [u16(12), u16(13), u32(0x8001), u32(0x30000011), u32(18), GID, GID] }, {
    LIDAddr: 12,
    LIDAddr2: 13,
    Key: 0x8001,
    SL: 3,
    QP1: 17,
    QP2: 18,
    GIDAddr1: "fe80::2:c903:0:1491",
    GIDAddr2: "fe80::2:c903:0:1491",
  }],
  [999, 999, { 74: [1, 2] }, { DataDetails: Uint8Array.of(1, 2) }],
];

for (const [number, TrapNumber, at, details] of TRAPS) {
  test(`trap ${number} has its own details and no others`, () => {
    const bytes = mad({
      madClass: 1,
      method: 5,
      attribute: 2,
      at: { 64: [u32(0x81000002), u16(number), u16(4)], ...at },
    });
    const common = { IsGeneric: 1, NoticeType: "URGENT", ProducerType: "SWITCH", TrapNumber, IssuerLID: 4 };
    assert.equal(decodeMad(bytes).fields, { ...common, NoticeToggle: 0, NoticeCount: 0, ...details });
    assert.equal(encodeMad(decodeMad(bytes)), bytes);
  });
}

test("a vendor's notice is not read as a generic trap", () => {
  const { fields } = decodeMad(mad({ madClass: 1, method: 5, attribute: 2, at: { 64: [u32(0x010002c9), u16(128)] } }));
  assert.equal([fields.VendorID, fields.DeviceID, fields.TrapNumber, fields.SwitchLID], [
    0x2c9,
    128,
    undefined,
    undefined,
  ]);
});

test("an attribute without fields keeps its payload, and is encoded again", () => {
  const bytes = mad({ madClass: 0x81, method: 0x81, attribute: 0x19, at: { 7: 1, 70: 5, 129: 1 } });
  assert.equal(decodeMad(bytes).payload, bytes.slice(24));
  assert.equal(encodeMad(decodeMad(bytes)), bytes);
});

test("a value of the wrong form is refused", () => {
  const encode = (attribute, fields) => () => encodeMad({ class: "SubnDirected", method: "Set", attribute, fields });
  assert.throws(encode("NodeInfo", { InitialPath: "0,256" }), /must be port numbers/);
  assert.throws(encode("NodeInfo", { InitialPath: `0${",1".repeat(64)}` }), /at most 64 bytes/);
  assert.throws(encode("NodeDescription", { NodeString: "x".repeat(65) }), /at most 64 bytes/);
  assert.throws(encode("PKeyTable", { P_Keys: [65536] }), /16-bit numbers/);
});

test.run();
