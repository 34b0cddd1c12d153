import { readdirSync } from "node:fs";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { encodeNetlink } from "../../src/mod.ts";
import { toJson } from "../../src/base/text/json.ts";
import { cli } from "../support/cli.ts";
import { fixture, fixturePath } from "../support/fixtures.ts";
import { randomNldevMessage } from "../support/random-nldev.ts";
import { seeded } from "../support/random.ts";
import { decodeAll, netlinkPcap } from "../support/wire.ts";

const inFolder = (folder, pattern) =>
  readdirSync(fixturePath(folder)).filter((name) => pattern.test(name)).map((name) => `${folder}/${name}`);
const CONTAINERS = [...inFolder("containers", /^qp/), ...inFolder("mad", /\.pcap$/)];
const ALL = [...CONTAINERS, ...inFolder("nldev/linux-7.3", /\.pcap$/), "recordings/timeline.pcap"];

/** Like a file reader, it reuses one buffer. */
function* split(bytes, random, longest) {
  const buffer = new Uint8Array(longest);
  for (let at = 0; at < bytes.length;) {
    const piece = bytes.subarray(at, at += random.below(longest + 1));
    buffer.set(piece);
    yield buffer.subarray(0, piece.length);
  }
}

test("any split of a stream gives the same messages", async () => {
  const random = seeded(2);
  for (const name of CONTAINERS) {
    const whole = await decodeAll(fixture(name));
    assert.ok(whole.messages.length > 0 && !whole.error, name);
    for (const longest of [2, 37, 5000]) {
      assert.equal(await decodeAll(split(fixture(name), random, longest)), whole, name);
    }
  }
});

test("a capture cut at any byte gives a prefix of the whole", async () => {
  const random = seeded(3);
  for (const name of CONTAINERS) {
    const bytes = fixture(name), whole = (await decodeAll(bytes)).messages.map((message) => toJson(message));
    const everyByte = name.endsWith("qp.pcap.gz") ? bytes.length : 130;
    const cuts = [...Array(everyByte).keys(), ...Array.from({ length: 60 }, () => random.below(bytes.length))];
    let previous = 0;
    for (const cut of cuts.sort((a, b) => a - b)) {
      const { messages, error } = await decodeAll(bytes.subarray(0, cut));
      assert.equal(messages.map((message) => toJson(message)), whole.slice(0, messages.length), `${name} at ${cut}`);
      assert.ok(messages.length >= previous, `${name} at ${cut} loses messages`);
      assert.ok(
        !error || error.code === "truncated" || (error.code === "not_a_capture" && cut < 4),
        `${name} at ${cut}: ${error}`,
      );
      previous = messages.length;
    }
  }
});

async function assertAgreement(bytes, name) {
  const { messages } = await decodeAll(bytes), { stdout } = await cli(["decode", "-j", "-"], { stdin: bytes });
  assert.is(stdout, messages.map((message) => `${toJson(message)}\n`).join(""), name);
  return messages;
}

test("the NDJSON and the objects agree on every fixture, and all their nldev is understood", async () => {
  for (const name of ALL) {
    const messages = await assertAgreement(fixture(name), name);
    assert.equal(messages.filter(({ attributes, error }) => attributes && (error || attributes.unknown)), [], name);
  }
});

test("the NDJSON and the objects agree on random and on corrupted messages", async () => {
  const random = seeded(4);
  const datagrams = Array.from({ length: 1500 }, (_, i) => {
    const bytes = encodeNetlink(randomNldevMessage(random));
    for (let flips = i % 4; flips > 0; flips--) bytes[random.below(bytes.length)] = random.below(128);
    return bytes;
  });
  const messages = await assertAgreement(netlinkPcap(...datagrams), "random");
  assert.ok(messages.filter(({ error }) => error).length > 100);
});

test.run();
