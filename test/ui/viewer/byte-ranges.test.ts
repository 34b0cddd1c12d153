// Every line of a message's tree must mark the bytes that hold its value, and no others.
import { readdirSync } from "node:fs";
import { suite } from "uvu";
import * as assert from "uvu/assert";
import { parseIpv6 } from "../../../src/base/text/address.ts";
import { toHex } from "../../../src/base/text/escape.ts";
import { readCapture } from "../../../src/capture/read.ts";
import { encodeNetlink } from "../../../src/mod.ts";
import { CaptureDecoder } from "../../../src/protocol/core/capture-decoder.ts";
import { parseLayout } from "../../../src/protocol/core/layout.ts";
import { encodeNetworkMessage } from "../../../src/protocol/netlink/encode-network.ts";
import { Format, IndexFlag } from "../../../src/protocol/schema/abi.ts";
import { PacketMode } from "../../../src/protocol/schema/packet-record.ts";
import { treeOf } from "../../../src/ui/viewer/messages/render.ts";
import { MessageService } from "../../../src/ui/viewer/messages/service.ts";
import { mad } from "../../support/fabric.ts";
import { fixture, fixturePath } from "../../support/fixtures.ts";
import { seeded } from "../../support/random.ts";
import { ETHTOOL_ID, randomNetworkMessage } from "../../support/random-network.ts";
import { randomNldevMessage } from "../../support/random-nldev.ts";
import { join, little } from "../../support/wire.ts";

const test = suite("the byte ranges in the viewer's trees");
const CAPTURES = readdirSync(fixturePath(""), { recursive: true }).filter((name) =>
  /\.(pcap(ng)?(\.gz|\.zst)?|strace)$/i.test(name)
).sort();
/** These are worked out from other fields, and point at them. */
const DERIVED = ["saturated", "resets", "unconfirmed_error_counters: true"];

const asNumber = (bytes) => BigInt(`0x0${toHex(bytes)}`);

/** Whether `bytes` are this value and nothing more. Undefined for a name, which the bytes do not spell. */
function spells(bytes, value, isBitField) {
  const text = new TextDecoder().decode(bytes), hex = toHex(bytes);
  if (text.split("\0")[0] === value || value === hex || value.replaceAll(":", "") === hex) return true;
  if (/^[\da-f]*$/.test(value) && hex.startsWith(value) && /^(00)*$/.test(hex.slice(value.length))) return true;
  if (/^\d+(\.\d+){3}$/.test(value)) return bytes.join(".") === value;
  if (value.includes(":") && parseIpv6(value)) return toHex(parseIpv6(value)) === hex;
  if (!/^(-?\d+|0x[\da-f]+)$/.test(value)) return undefined;
  const number = BigInt(value), width = bytes.length * 8;
  if (isBitField) {
    const whole = asNumber(bytes).toString(2).padStart(width, "0");
    return width <= 72 && whole.includes(number.toString(2));
  }
  // An attribute's type can have the two flags of netlink above it.
  const flags = width === 16 ? [0n, 0x4000n, 0x8000n] : [0n];
  return [bytes, bytes.toReversed()].some((ordered) =>
    flags.some((flag) => asNumber(ordered) === (BigInt.asUintN(width, number) | flag))
  );
}

/** The payloads that a range can stand for: itself, or that of the last of the attributes that fill it. */
function payloadsOf(bytes) {
  const payloads = [bytes];
  for (const lengthAt of [(at) => bytes[at] | bytes[at + 1] << 8, (at) => bytes[at] << 8 | bytes[at + 1]]) {
    for (let at = 0; lengthAt(at) >= 4; at += lengthAt(at) + 3 & ~3) {
      if (at + lengthAt(at) === bytes.length) payloads.push(bytes.subarray(at + 4));
    }
  }
  return payloads;
}

function* linesOf(fields, path = []) {
  for (const field of fields) {
    yield { field, path, siblings: fields };
    if (!DERIVED.includes(field.label)) yield* linesOf(field.children, [...path, field]);
  }
}

/** Whether a change to one of the marked bytes changes the line. */
function dependsOnItsBytes(message, { label, offset, length }) {
  const isKept = (bytes) =>
    [...linesOf(treeOf({ ...message, bytes }))].some(({ field }) =>
      field.label === label && field.offset === offset && field.children.length === 0
    );
  return Array.from({ length }, (_, i) => offset + length - 1 - i).some((at) =>
    [0xff, 0x01].some((bits) => !isKept(message.bytes.with(at, message.bytes[at] ^ bits)))
  );
}

const probed = new Set();

function checkMessage(message, where, tree = treeOf(message)) {
  const { bytes, label: { protocol } } = message, hasBitFields = protocol === "mad" || protocol === "packet";
  const owners = new Map();
  for (const { field, path, siblings } of linesOf(tree)) {
    const { label, offset, length, children } = field, parent = path.at(-1) ?? { offset: 0, length: bytes.length };
    const fail = (why) =>
      assert.unreachable(`${where}: "${label.slice(0, 60)}" at ${offset}, length ${length}, ${why}`);
    if (offset < parent.offset || offset + length > parent.offset + parent.length) fail("lies outside what holds it");
    if (DERIVED.includes(label) && length > 0) fail("has no bytes of its own");
    if (children.length > 0 || DERIVED.includes(label) || label.startsWith("malformed")) continue;

    const [, key, value = ""] = /^(.*?)(?:: (.*))?$/s.exec(label), marked = bytes.subarray(offset, offset + length);
    // It marks as much of the payload as was captured.
    if (key === "payload_length") {
      if (length !== Math.min(Number(value), bytes.length - offset)) fail("is not the payload");
      continue;
    }
    const isFlagName = key === label && !hasBitFields && siblings.every((other) => other.offset === offset);
    const written = key === "errno" ? String(-parseInt(value)) : /^(0x\w+) \(/.exec(value)?.[1] ?? (value || key);
    const answers = payloadsOf(marked).map((payload) => spells(payload, written, hasBitFields));
    // An MTU is coded, and the number for flags without a name leaves out the others.
    const isCoded = isFlagName || answers.includes(undefined) || (hasBitFields && /MTU/i.test(key));
    if (!isCoded && !answers.includes(true)) fail(`marks ${toHex(marked)}`);

    const kind = [protocol, ...path.map((above) => above.label), key === label ? "" : key].join();
    if (isCoded && length > 0 && protocol !== "packet" && !probed.has(kind)) {
      probed.add(kind);
      if (!dependsOnItsBytes(message, field)) fail("does not change with its bytes");
    }

    // An echoed command is the name of a number beside it, and a MAD's payload holds its route too.
    if (isFlagName || (key === "command" && protocol === "netlink") || (hasBitFields && key === "payload")) continue;
    // Bit fields share their first and last bytes.
    for (let at = offset + Number(hasBitFields); at < offset + length - Number(hasBitFields); at++) {
      if (owners.has(at)) fail(`overlaps "${owners.get(at)}"`);
      owners.set(at, label);
    }
  }
}

test("hold in every fixture", async () => {
  const seen = new Set();
  for (const name of CAPTURES) {
    const service = new MessageService(() => {}), { totals } = await service.read(new Blob([fixture(name)]));
    for (let index = 0; index < totals.messages; index++) {
      const message = service.detail(index);
      // Most messages repeat but for their sequence numbers.
      const contents = `${message.label.command} ${toHex(message.bytes.subarray(16))}`;
      if (!seen.has(contents)) checkMessage(message, `${name}, frame ${message.frame}`);
      seen.add(contents);
    }
  }
  assert.ok(seen.size > 1000);
});

async function packetsOf(name, format, take) {
  const selection = { commands: ["transport", "icmp", "pause"], packets: { mode: PacketMode.List } };
  const decoder = new CaptureDecoder(format, IndexFlag.WithBytes, selection);
  return (await Array.fromAsync(readCapture(fixture(name), decoder, take))).flat();
}

test("hold for every kind of packet in the captures of the wire", async () => {
  const seen = new Set(),
    splitLayouts = (decoder) => new TextDecoder().decode(decoder.output()).split(/^(?=\d+ \d+ \S)/m);
  for (const name of CAPTURES.filter((name) => /^(flows|mad)\b/.test(name))) {
    const records = await packetsOf(name, Format.Index, (decoder) => decoder.records());
    const layouts = (await packetsOf(name, Format.Layout, splitLayouts)).filter(Boolean);
    assert.is(layouts.length, records.length, name);
    for (const [i, { frame, bytes }] of records.entries()) {
      const shape = name + layouts[i].slice(layouts[i].indexOf("\n")).replace(/: .*/g, "");
      if (seen.has(shape)) continue;
      seen.add(shape);
      checkMessage(
        { bytes, label: { protocol: "packet" } },
        `${name}, frame ${frame}`,
        parseLayout(layouts[i]).children,
      );
    }
  }
  assert.ok(seen.size > 100);
});

function netlinkMessage(bytes, family) {
  const genericFamilies = { ethtool: ETHTOOL_ID };
  return { bytes, label: { protocol: family === 20 ? "nldev" : "netlink", family, genericFamilies, command: "" } };
}

/** The ERROR that echoes a request whole. */
function refusalOf(request) {
  return join(
    little.u32(20 + request.length),
    little.u16(2),
    little.u16(0),
    little.u64(7),
    little.u32(-22 >>> 0),
    request,
  );
}

test("hold for every attribute of nldev, route and generic netlink, also where an ERROR echoes it", () => {
  const random = seeded(17);
  for (let round = 0; round < 400; round++) {
    const made = round % 2 ? randomNldevMessage(random) : randomNetworkMessage(random);
    const bytes = round % 2 ? encodeNetlink(made) : encodeNetworkMessage(made), family = made.family ?? 20;
    checkMessage(netlinkMessage(bytes, family), `round ${round}`);
    if (!made.big_endian) checkMessage(netlinkMessage(refusalOf(bytes), family), `the ERROR of round ${round}`);
  }
});

test("hold for every attribute of subnet, performance and connection management", () => {
  const random = seeded(18);
  for (const madClass of [0x01, 0x81, 0x03, 0x04, 0x07]) {
    for (let attribute = 1; attribute <= 0x90; attribute++) {
      const noise = Uint8Array.from({ length: 232 }, () => random.below(256));
      const bytes = mad({ madClass, method: 0x81, attribute, at: { 7: 3, 24: noise } });
      checkMessage({ bytes, label: { protocol: "mad" } }, `class ${madClass}, attribute ${attribute}`);
    }
  }
});

test.run();
