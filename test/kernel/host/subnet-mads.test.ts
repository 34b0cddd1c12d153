// Subnet management MADs of random bytes, which tshark and `decode` must read alike.
import * as assert from "uvu/assert";
import { concat } from "../../../src/capture/chunks.ts";
import { fileHeader, infinibandInterface, infinibandPacket } from "../../../src/capture/write-pcapng.ts";
import { MAD_ENUMS, MAD_LAYOUTS, ROUTE_LAYOUTS } from "../../../src/protocol/schema/mad.ts";
import { datagram, localRoute, mad } from "../../support/fabric.ts";
import { seeded } from "../../support/random.ts";
import { cli, hostSuite, jsonLines, output, run } from "../support/mod.ts";

const isMissing = run(["sh", "-c", "command -v tshark"]).code !== 0;
const test = hostSuite("subnet management MADs against tshark", { skip: isMissing && "tshark is not installed" });

/** tshark's names are ours in lower case, but for these. */
const OTHER_NAMES = {
  GIDPrefix: "guid",
  EnhancedPort0: "enhancedportzero",
  NoticeType: "type",
  ProducerType: "producertypevendorid",
  TrapNumber: "trapnumberdeviceid",
  SwitchLID: "lidaddr",
};
/** tshark 4.0 is older than these fields. */
const TOO_NEW = /^(LinkSpeedExt|CapabilityMask2|MulticastFDBTop|MulticastPKeyTrap|ChangeFlags)/;
const ATTRIBUTES = { NodeInfo: 0x11, SwitchInfo: 0x12, PortInfo: 0x15, SMInfo: 0x20, Notice: 2 };
const TRAPS = [128, 129, 144, 145, 256, 257];

function numberOf(value, { enum: names, type }) {
  if (type === "mtu" && value >= 256) return BigInt(Math.log2(value) - 7);
  return BigInt(MAD_ENUMS[names]?.[value] ?? value);
}

/** Each MAD as `decode` reads it, beside tshark's fields by name. */
async function readByBoth(mads) {
  const file = Deno.makeTempFileSync();
  try {
    const packets = mads.map((bytes) => infinibandPacket(0, localRoute(datagram(bytes, { qp: 0, qkey: 0 }))));
    Deno.writeFileSync(file, concat([fileHeader(), infinibandInterface(), ...packets]));
    const ours = jsonLines((await cli(["decode", "-j", file])).stdout);
    const theirs = output(["tshark", "-nr", file, "-T", "pdml"]).split("<packet>").slice(1);
    return ours.map((message, i) => {
      const shown = [...theirs[i].matchAll(/<field name="infiniband\.([\w.]+)".*? show="(.*?)"/g)];
      return [message, Map.groupBy(shown, ([, name]) => name)];
    });
  } finally {
    Deno.removeSync(file);
  }
}

test("every numeric field agrees, by LID and by directed route", async () => {
  const random = seeded(1);
  const mads = Object.values(ATTRIBUTES).flatMap((attribute) =>
    Array.from({ length: 24 }, (_, i) => {
      const at = { 6: random.bytes(2), 32: random.bytes(4), 64: random.bytes(64) };
      const bytes = mad({ madClass: i % 2 ? 1 : 0x81, method: 0x81, attribute, at });
      if (attribute === 2) bytes.set([0x81, 0, 0, 2, TRAPS[i % 6] >> 8, TRAPS[i % 6] & 0xff], 64);
      return bytes;
    })
  );
  const compared = new Set();
  const differing = new Set();
  for (const [{ attribute_name, fields }, theirs] of await readByBoth(mads)) {
    const specs = { ...ROUTE_LAYOUTS.DirectedRoute.fields, ...MAD_LAYOUTS[attribute_name].fields };
    for (const [name, value] of Object.entries(fields)) {
      if (TOO_NEW.test(name) || ["path", "gid"].includes(specs[name].type)) continue;
      const word = name === "LIDAddr" && fields.LIDAddr2 !== undefined
        ? "lidaddr1"
        : OTHER_NAMES[name] ?? name.toLowerCase();
      const keys = [attribute_name.toLowerCase(), "smpdirected", "trap"].map((group) => `${group}.${word}`);
      const found = [...keys, `trap.${word.replace("_", "")}`].map((key) => theirs.get(key)).find(Boolean);
      compared.add(`${attribute_name}.${name}`);
      if (!found || BigInt(found[0][2]) !== numberOf(value, specs[name])) differing.add(`${attribute_name}.${name}`);
    }
  }
  assert.equal([...differing], []);
  assert.ok(compared.size > 120, `${compared.size} fields were compared`);
});

test("descriptions, partition keys and routes agree", async () => {
  const reply = (attribute, at) => mad({ madClass: 0x81, method: 0x81, attribute, at });
  const [[description, theirDescription], [keys, theirKeys]] = await readByBoth([
    reply(0x10, { 7: 2, 64: new TextEncoder().encode("gpu017 mlx5_0"), 129: [1, 17], 193: [3, 4] }),
    reply(0x16, { 64: [0xff, 0xff, 0x00, 0x12] }),
  ]);
  const shown = (fields, name) => fields.get(name).map(([, , value]) => value);
  const path = (name) =>
    shown(theirDescription, name)[0].split(":").slice(0, 3).map((byte) => parseInt(byte, 16)).join();
  assert.equal([description.fields.NodeString], shown(theirDescription, "nodedescription.nodestring"));
  assert.equal(description.fields.InitialPath, path("smpdirected.initialpath"));
  assert.equal(description.fields.ReturnPath, path("smpdirected.returnpath"));
  assert.equal(
    keys.fields.P_Keys.map((key) => key & 0x7fff),
    shown(theirKeys, "p_keytable.p_keybase").slice(0, 2).map(Number),
  );
});

test.run();
