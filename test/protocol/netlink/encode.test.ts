import { readdirSync } from "node:fs";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { decodeGenericNetlink, decodeNetlink, encodeNetworkMessage } from "../../../src/mod.ts";
import { fixture, fixturePath } from "../../support/fixtures.ts";
import { ETHTOOL_ID, randomNetworkMessage } from "../../support/random-network.ts";
import { seeded } from "../../support/random.ts";
import { decodeAll, fromHex } from "../../support/wire.ts";

function decodeOne(bytes, family) {
  const messages = family === 0 ? decodeNetlink(bytes, 0) : decodeGenericNetlink(bytes, { ethtool: ETHTOOL_ID });
  const [{ frame: _frame, time: _time, protocol: _protocol, ...message }] = messages;
  return message;
}

test("encodes a request byte for byte, with zero for what is left out", () => {
  assert.equal(
    encodeNetworkMessage({ command: "GETLINK", seq: 2, header: { ifi_index: 3 }, attributes: { ext_mask: ["VF", 8] } }),
    fromHex("28000000 1200 0100 02000000 00000000  00000000 03000000 00000000 00000000  0800 1d00 09000000"),
  );
});

test("what is encoded decodes to itself", () => {
  const random = seeded(1);
  for (let i = 0; i < 1500; i++) {
    const message = randomNetworkMessage(random);
    assert.equal(decodeOne(encodeNetworkMessage(message), message.family), message);
  }
});

test("every real message encodes to one that means the same", async () => {
  let count = 0;
  for (const name of readdirSync(fixturePath("ethernet")).filter((name) => name.endsWith(".pcap"))) {
    for (const message of (await decodeAll(fixture(`ethernet/${name}`))).messages.filter(({ header }) => header)) {
      const { header, attributes } = decodeOne(encodeNetworkMessage(message), message.family);
      assert.equal({ header, attributes }, { header: message.header, attributes: message.attributes });
      count++;
    }
  }
  assert.is(count, 80);
});

const REFUSED = [
  [{ command: "NEWQDISC" }, /"NEWQDISC" is not a route netlink command/],
  [{ command: "GETFAMILY", generic_family: "route" }, /must be nlctrl or ethtool/],
  [{ command: "FEC_GET", generic_family: "ethtool" }, /type, the family's number, must be/],
  [{ command: "FEC_NTF", generic_family: "ethtool", type: 23 }, /is no request/],
  [{ command: "GETLINK", header: { index: 1 } }, /header\.index is not in ifinfomsg/],
  [{ command: "GETLINK", header: { ifi_type: 65536 } }, /header\.ifi_type does not fit/],
  [{ command: "GETLINK", header: { ifi_flags: ["UPP"] } }, /ifi_flags\[0\] must be .* one of UP,/],
  [{ command: "GETLINK", attributes: { dst: "::" } }, /attributes\.dst is not a route netlink attribute/],
  [{ command: "GETLINK", attributes: { address: "2:0" } }, /address must be a link-layer address/],
  [{ command: "GETROUTE", attributes: { dst: "host" } }, /dst must be an IPv4 or IPv6 address/],
  [{ command: "SETDCB", attributes: { ieee: { pfc: { requests: [1] } } } }, /ieee\.pfc\.requests must have 8 elements/],
  [null, /must be an object/],
];

test("a wrong value is refused by its path", () => {
  for (const [message, expected] of REFUSED) {
    assert.throws(
      () => encodeNetworkMessage(message),
      (error) => error.code === "invalid" && expected.test(error.message),
      `${expected}`,
    );
  }
});

test.run();
