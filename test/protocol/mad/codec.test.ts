import { test } from "uvu";
import * as assert from "uvu/assert";
import { parseLayout } from "../../../src/protocol/core/layout.ts";
import { decodeMad, renderMad } from "../../../src/protocol/core/mad.ts";
import { encodeMad } from "../../../src/protocol/mad/encode.ts";
import { Format } from "../../../src/protocol/schema/abi.ts";
import { attributeNumber, MAD_ENUMS, MAD_LAYOUTS } from "../../../src/protocol/schema/mad.ts";
import { toHex } from "../../../src/base/text/escape.ts";
import { toJson } from "../../../src/base/text/json.ts";
import { mad } from "../../support/fabric.ts";
import { fixture } from "../../support/fixtures.ts";
import { seeded } from "../../support/random.ts";
import { big, fromHex } from "../../support/wire.ts";

const CASES = JSON.parse(new TextDecoder().decode(fixture("mad/perfquery.json")));

function requestFor(args, tid) {
  const flags = args.filter((word) => word.startsWith("-")), [, port, mask] = args.slice(flags.length).map(Number);
  const attribute =
    { "-x": "PortCountersExtended", "-E": "PortRcvErrorDetails", "-D": "PortXmitDiscardDetails" }[flags[0]];
  const masks = mask ? { CounterSelect: mask } : { CounterSelect: 0xffff, CounterSelect2: 0x1fff };
  const resets = flags.includes("-R");
  const fields = { PortSelect: port, ...resets && masks };
  return encodeMad({
    class: "PerfMgt",
    method: resets ? "Set" : "Get",
    attribute: attribute ?? "PortCounters",
    tid,
    fields,
  });
}

test("requests equal perfquery's", () => {
  for (const { perfquery, exchanges: [, { request }] } of CASES) {
    assert.is(toHex(requestFor(perfquery, `0x${request.slice(16, 32)}`)), request);
  }
});

test("replies hold what perfquery printed", () => {
  for (const { output, exchanges: [, { response }] } of CASES.filter(({ output }) => output)) {
    const { fields } = decodeMad(fromHex(response));
    for (const [, name, value] of output.matchAll(/^(?!QP1)(\w+):\.+(\w+)$/gm)) {
      assert.is(BigInt(fields[name]), BigInt(value), name);
    }
  }
});

test("QP1Dropped has its own bytes, and the 4-bit counters share one", () => {
  const { fields, saturated } = decodeMad(mad({ method: 0x81, at: { 83: 0xf3, 84: big.u16(5), 86: big.u16(6) } }));
  assert.equal([fields.LocalLinkIntegrityErrors, fields.ExcessiveBufferOverrunErrors], [15, 3]);
  assert.equal([fields.QP1Dropped, fields.VL15Dropped, saturated], [5, 6, ["LocalLinkIntegrityErrors"]]);
});

test("the 14 extended error counters run from bit 576", () => {
  const { fields } = decodeMad(
    mad({ method: 0x81, attribute: 0x1d, at: { 136: big.u64(1), 224: big.u64(12), 240: big.u64(14) } }),
  );
  assert.equal([fields.SymbolErrorCounter, fields.VL15Dropped, fields.QP1Dropped], [1n, 12n, 14n]);
});

test("a Set names the counters that its masks select", () => {
  const resets = ["SymbolErrorCounter", "LinkDownedCounter", "PortXmitWait"];
  const bytes = encodeMad({ class: "PerfMgt", method: "Set", attribute: "PortCounters", resets });
  assert.equal([toHex(bytes.subarray(66, 68)), bytes[82]], ["0005", 1]);
  assert.equal(decodeMad(bytes).resets, resets);
});

test("a connect request shows its IPv6 addresses, and another service shows none", () => {
  const request = (service) =>
    decodeMad(mad({
      madClass: 7,
      method: 3,
      attribute: 0x10,
      at: { 32: big.u64(service), 74: 0x50, 165: 0x60, 166: big.u16(5), 168: 0xfd, 183: 1, 184: 0xfd, 199: 2 },
    })).fields;
  const { SourceIP, SourcePort, DestinationIP, DestinationPort, PathMTU } = request(0x1061144);
  assert.equal([SourceIP, SourcePort, DestinationIP, DestinationPort, PathMTU], ["fd00::1", 5, "fd00::2", 4420, 4096]);
  assert.equal([request(0x0049494900000001n).SourceIP, request(0x2a).ServiceID], [undefined, "0x000000000000002a"]);
});

test("classes, methods, statuses and attributes are named, and unknown ones kept", () => {
  const names = (options) => {
    const { class_name, method_name, attribute_name, status_name } = decodeMad(mad(options));
    return [class_name, method_name, attribute_name, status_name].join(" ");
  };
  assert.is(
    names({ madClass: 0x81, method: 0x81, attribute: 0x15, status: 0x8000 }),
    "SubnDirected GetResp PortInfo OK",
  );
  assert.is(
    names({ madClass: 3, method: 0x92, attribute: 0x38, status: 0x0300 }),
    "SubnAdm GetTableResp MCMemberRecord NO_RECORDS",
  );
  assert.is(names({ madClass: 0x32, attribute: 1, status: 0x000d }), "Vendor Get ClassPortInfo UNSUPPORTED_ATTRIBUTE");
  assert.is(names({ madClass: 0x77, method: 0x55, attribute: 0x12, status: 0x8000 }), "   ");
  const unknown = mad({ attribute: 0xff10, at: { 30: 9 } });
  assert.equal(decodeMad(unknown).payload, unknown.slice(24));
  assert.match(renderMad(unknown, Format.Line), /PerfMgt Get attribute=0xff10 .* payload=00000000000009\n$/);
});

function randomValue(random, { type, width, enum: names }) {
  if (names) return random.pick(Object.keys(MAD_ENUMS[names]));
  if (type === "text") return random.pick(["leaf2", 'a "b" é', "x".repeat(64)]);
  if (type === "words") return Array.from({ length: 1 + random.below(32) }, () => 1 + random.below(0xffff));
  if (type === "mtu") return random.pick([256, 512, 1024, 2048, 4096]);
  if (type === "id") return `0x${toHex(random.bytes(8))}`;
  if (type === "gid" || type === "ip") return `fd00::${(1 + random.below(0xffff)).toString(16)}`;
  if (type === "bytes") return random.bytes(1 + random.below(width / 8)).map((byte) => byte | 1);
  const value = (random.chance(0.1) ? 2n ** BigInt(width) - 1n : random.bigint(width)) || 1n;
  return width > 32 ? value : Number(value);
}

test("what is encoded decodes to itself, and JSON agrees", () => {
  const random = seeded(1);
  for (let round = 0; round < 2000; round++) {
    // A Notice's fields overlap, so subnet.test.ts takes each trap by itself.
    const [attribute, layout] = random.pick(Object.entries(MAD_LAYOUTS).filter(([name]) => name !== "Notice"));
    const fields = Object.fromEntries(
      Object.entries(layout.fields).map(([name, spec]) => [name, randomValue(random, spec)]),
    );
    // A query leaves out its zeros.
    if (fields.SMState === "NOT_ACTIVE") fields.SMState = "MASTER";
    if (fields.IPVersion) {
      const port = fields.DestinationPort.toString(16).padStart(4, "0");
      Object.assign(fields, { IPVersion: 6, PortSpace: "TCP", ServiceID: `0x000000000106${port}` });
      if (random.chance(0.5)) Object.assign(fields, { IPVersion: 4, SourceIP: "10.0.0.1", DestinationIP: "10.9.8.7" });
    }
    const header = { tid: `0x${toHex(random.bytes(8))}`, modifier: random.u32(), status: random.pick([0, 0, 0x1c]) };
    const bytes = encodeMad({
      class: layout.class,
      method: random.pick([1, 2, 3, 0x81]),
      attribute,
      ...header,
      fields,
    });
    const decoded = decodeMad(bytes);
    assert.equal(decoded, { ...decoded, ...header, attribute: attributeNumber(layout.class, attribute), fields });
    assert.equal(encodeMad(decoded), bytes);
    assert.is(renderMad(bytes, Format.Json), `${toJson(decoded)}\n`);
  }
});

test("the encoder names what is wrong", () => {
  const encode = (changes) => () =>
    encodeMad({ class: "PerfMgt", method: "Get", attribute: "PortCounters", ...changes });
  assert.throws(
    encode({ fields: { LocalLinkIntegrityErrors: 16 } }),
    /LocalLinkIntegrityErrors has 4 bits, too few for 16/,
  );
  assert.throws(encode({ fields: { PortSelct: 1 } }), /Did you mean "PortSelect"/);
  for (const PortXmitData of [-1, 0.5, 2 ** 60, 2n ** 64n, "1"]) {
    assert.throws(encode({ fields: { PortXmitData } }), /whole number/);
  }
  assert.throws(encode({ resets: ["PortSelect"] }), /not a counter/);
  assert.throws(encode({ attribute: "REQ" }), /no attribute "REQ"/);
  assert.throws(encode({ method: "constructor" }), /no method/);
  assert.throws(encode({ class: 256, attribute: 1 }), /class has 8 bits/);
  assert.throws(encode({ payload: new Uint8Array(233) }), /at most 232/);
  assert.throws(encode({ class: "CM", attribute: "REJ", fields: { PrivateData: new Uint8Array(149) } }), /at most 148/);
  assert.throws(encode({ attribute: "ClassPortInfo", fields: { TrapGID: "nowhere" } }), /must be a GID/);
  assert.throws(() => decodeMad(new Uint8Array(257)), /256 bytes/);
});

test("every line of the layout stands for its own bytes, however short the MAD", () => {
  const bytes = mad({ method: 0x81, at: { 71: 255 } });
  const flatten = ({ children, ...field }) => [field, ...children.flatMap(flatten)];
  const spans = (size) => flatten(parseLayout(renderMad(bytes.subarray(0, size), Format.Layout)));
  const spanOf = (label) =>
    spans(256).filter((field) => field.label.startsWith(label)).map(({ offset, length }) => [offset, length]);
  assert.equal([spanOf("tid"), spanOf("ExcessiveBuffer"), spanOf("LinkDowned")], [[[8, 8]], [[83, 1]], [[71, 1], [
    71,
    1,
  ]]]);
  for (let size = 0; size <= 256; size++) assert.ok(spans(size).every(({ offset, length }) => offset + length <= size));
});

test.run();
