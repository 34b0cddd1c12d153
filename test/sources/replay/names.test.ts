import { suite } from "uvu";
import * as assert from "uvu/assert";
import { concat } from "../../../src/capture/chunks.ts";
import { openCapture } from "../../../src/sources/replay/replay.ts";
import { cli } from "../../support/cli.ts";
import { INCIDENT, recording } from "./recordings.ts";
import { capture, devices, event } from "./script.ts";

const test = suite("the names of a capture's devices");

async function* inPieces(bytes) {
  for (let at = 0; at < bytes.length; at += 4096) yield bytes.subarray(at, at + 4096);
}

test("a name that appears late is known at the start, from a file or a stream, and no sample is lost", async () => {
  for (const input of [INCIDENT, inPieces(INCIDENT)]) {
    const replay = await openCapture(input, { position: "start" });
    assert.equal(await replay.deviceNames(["stor*"]), [
      { index: 0, names: ["rxe0"] },
      { index: 1, names: ["rxe1", "storage0"] },
    ]);
    let samples = 1;
    while (await replay.advance(0)) samples++;
    assert.is(samples, 81);
  }
});

test("an index that a reboot gives to another device is another device", async () => {
  const rename = event("RENAME", { dev_index: 0, dev_name: "b" });
  const bytes = capture({ host: {} }, devices("a"), rename, { host: {} }, devices("b"), { host: {} }, devices("c"));
  const names = await (await openCapture(bytes)).deviceNames([]);
  assert.equal(names, [{ index: 0, names: ["a", "b"] }, { index: 0, names: ["c"] }]);
});

test("without netlink, a GUID joins the names", async () => {
  const bytes = concat([recording("a", [0], { device: "x" }), recording("a", [1], { device: "y" })]);
  const replay = await openCapture(bytes, { position: "start" });
  assert.equal(await replay.deviceNames(["y"]), [{ index: undefined, names: ["x", "y"] }]);
});

test("every command takes a name that the device had earlier, or gets later", async () => {
  const run = (...args) => cli([...args, "--from", "-"], { stdin: inPieces(INCIDENT) });
  assert.match((await run("link", "show", "rxe1")).stdout, "link storage0/1");
  assert.match((await run("link", "show", "storage0", "--at", "+3s")).stdout, "link rxe1/1");
  assert.match((await run("counters", "storage0")).stdout, /link_downed .*\+1 /);
  assert.match((await run("check", "--device", "storage0")).stdout, /^RDMA CRITICAL: rxe1\/1: The link went down/);
  assert.match((await run("link", "show", "storage9")).stderr, 'no RDMA device "storage9"');
});

test.run();
