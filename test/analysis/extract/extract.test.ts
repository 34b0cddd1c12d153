import { existsSync, readFileSync, statSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import { suite } from "uvu";
import * as assert from "uvu/assert";
import { concat } from "../../../src/capture/chunks.ts";
import {
  INCIDENT,
  recording,
  withFolder,
  withoutFirstPackets,
  withSnapLength,
} from "../../sources/replay/recordings.ts";
import { capture, devices, ending, exchange, qp, qpDump } from "../../sources/replay/script.ts";
import { cli } from "../../support/cli.ts";
import { fixture } from "../../support/fixtures.ts";

const test = suite("extract");

const STATE_COMMANDS = [["dev"], ["link"], ["resource"], ["resource", "show", "qp"], ["statistic"], ["info"], ["ps"]];
const WINDOW_COMMANDS = [["check"], ["counters", "--all"], ["counters", "--interval", "3"]];

async function extractOf(stdin, ...args) {
  const { code, bytes, stderr } = await cli(["extract", "-", "-", ...args], { stdin });
  assert.is(code, 0, stderr);
  return bytes;
}

async function answer(stdin, args) {
  const { code, stdout } = await cli([...args, "-j", "--from", "-"], { stdin });
  return { code, stdout };
}

async function expectSameAnswers(original, since, at) {
  const window = [...since ? ["--since", since] : [], "--at", at];
  const part = await extractOf(original, ...window);
  for (const args of STATE_COMMANDS) {
    assert.equal(await answer(part, args), await answer(original, [...args, "--at", at]), `${args} at ${at}`);
  }
  for (const args of WINDOW_COMMANDS) {
    assert.equal(await answer(part, args), await answer(original, [...args, ...window]), `${args} since ${since}`);
  }
  return part;
}

test("any stretch of a recording gives the answers of the original", async () => {
  for (const [since, at] of [[undefined, "+9s"], ["+0s", "+3s"], ["+10.03s", "+24.02s"], ["+32.2s", "+1h"]]) {
    const part = await expectSameAnswers(INCIDENT, since, at);
    assert.ok(part.length < INCIDENT.length * 0.7, `${part.length} bytes`);
  }
});

test("so does a stretch of another program's capture, through a rename and a removal", async () => {
  for (const [since, at] of [[undefined, "+1h"], ["+5s", "+30s"], ["+30s", "+46s"]]) {
    await expectSameAnswers(fixture("recordings/timeline.pcap"), since, at);
  }
});

test("what the original had lost, the extract says too", async () => {
  for (const original of [withSnapLength(INCIDENT, 1500), withoutFirstPackets(INCIDENT, 400)]) {
    await expectSameAnswers(original, "+12s", "+25s");
  }
});

test("refusals, with the kernel's text, and requests that were given up stay what they were", async () => {
  const [request] = exchange("RES_MR_GET", { dev_index: 0 }, [], { dump: true });
  const explanation = new TextEncoder().encode("\x08\0\x01\0why\0");
  const refusal = concat([ending({ seq: 7, port_id: 1, errno: 1 }), explanation]);
  refusal.set([refusal.length], 0);
  refusal.set([2], 7);
  const unanswered = { command: "RES_SRQ_GET", attributes: { dev_index: 0 }, dump: true, reason: "endless" };
  const original = capture(
    { host: {} },
    devices("a"),
    request,
    refusal,
    { unanswered },
    { sample: 0 },
    5,
    qpDump([qp(1)]),
  );
  for (const part of [await extractOf(original), await extractOf(original, "--since", "+2s")]) {
    const errorOf = async (kind) => (await cli(["resource", "show", kind, "--from", "-"], { stdin: part })).stderr;
    assert.match(await errorOf("mr"), /CAP_NET_ADMIN.*why/);
    assert.match(await errorOf("srq"), "never ends");
  }
});

test("--device keeps a device's whole life and its owners, and nothing of the others", async () => {
  for (const since of [[], ["--since", "+5s"]]) {
    const part = await extractOf(INCIDENT, "--device", "storage0", ...since);
    const text = new TextDecoder().decode(part);
    assert.equal(["rxe1", "storage-agent", "rxe0", "train.py"].filter((name) => text.includes(name)), [
      "rxe1",
      "storage-agent",
    ]);
    assert.equal(await answer(part, ["ps"]), await answer(INCIDENT, ["ps", "--device", "storage0"]));
  }
});

test("a rotation whose clock was set back becomes one file", () =>
  withFolder({
    "in/n.1.pcapng": recording("a", [0, 1]),
    "in/n.pcapng": recording("a", [2, 3], { flaps: 2, clockSetBy: -3600 }),
  }, async (folder) => {
    const { stdout } = await cli(["extract", `${folder}/in`, `${folder}/out.pcapng`]);
    assert.match(stdout, "Wrote 4 samples");
    assert.is(statSync(`${folder}/out.pcapng`).mode & 0o777, 0o600);
    const check = async (path) => (await cli(["check", "-j", "--from", `${folder}/${path}`])).stdout;
    assert.is(await check("out.pcapng"), await check("in"));
  }));

test("a name that ends in .gz is compressed", () =>
  withFolder({ "in.pcapng": INCIDENT }, async (folder) => {
    for (const name of ["out.pcapng", "out.pcapng.gz"]) {
      await cli(["extract", `${folder}/in.pcapng`, `${folder}/${name}`]);
    }
    const plain = readFileSync(`${folder}/out.pcapng`), compressed = readFileSync(`${folder}/out.pcapng.gz`);
    assert.ok(gunzipSync(compressed).equals(plain));
    assert.ok(compressed.length < plain.length / 4);
  }));

test("it replaces no file unasked, never its input, and leaves none after a mistake", () =>
  withFolder({ "in.pcapng": INCIDENT, "old": "old", "wire": fixture("mad/roce-stock-rxe.pcap") }, async (folder) => {
    const errorOf = async (input, output, ...more) =>
      (await cli(["extract", `${folder}/${input}`, `${folder}/${output}`, ...more])).stderr;
    assert.match(await errorOf("in.pcapng", "old"), "--overwrite");
    assert.match(await errorOf("in.pcapng", "./in.pcapng", "--overwrite"), "is also the input");
    assert.match(await errorOf("in.pcapng", "new", "--device", "rxe7"), 'no device "rxe7"');
    assert.match(await errorOf("in.pcapng", "new", "--since", "+1h"), "earlier --since");
    assert.match(await errorOf("wire", "new"), /cannot be redacted.*editcap/);
    assert.equal([readFileSync(`${folder}/old`, "utf8"), existsSync(`${folder}/new`)], ["old", false]);
    assert.is(statSync(`${folder}/in.pcapng`).size, INCIDENT.length);
    assert.match((await cli(["extract", "only"])).stderr, "rdmamon extract IN OUT");
  }));

test("of a damaged recording it writes what can be read, and then fails", async () => {
  const { code, bytes, stderr } = await cli(["extract", "-", "-"], { stdin: INCIDENT.subarray(0, 100_001) });
  assert.is(code, 1);
  assert.match(stderr, "cut short");
  assert.is((await answer(bytes, ["link"])).code, 0);
});

test.run();
