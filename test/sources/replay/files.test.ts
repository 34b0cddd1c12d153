import { gzipSync } from "node:zlib";
import { suite } from "uvu";
import * as assert from "uvu/assert";
import { WireCaptures } from "../../../src/analysis/health/wire-captures.ts";
import { concat } from "../../../src/capture/chunks.ts";
import { probePart } from "../../../src/sources/replay/parts.ts";
import { openCapture, openParts } from "../../../src/sources/replay/replay.ts";
import { cli } from "../../support/cli.ts";
import { recording, sysfsSample, withFolder } from "./recordings.ts";
import { capture, counters, devices, failureOf, START } from "./script.ts";

const test = suite("replay of several files and hosts");

const ROTATED = {
  "n.10.pcapng": recording("a", [0, 1]),
  "n.2.pcapng.gz": gzipSync(recording("a", [2, 3])),
  "n.1.pcapng": recording("a", [4, 5], { flaps: 3 }),
  "n.pcapng": recording("a", [6, 7], { flaps: 3 }),
};
const TWO_HOSTS = concat([recording("a", [0, 1, 2]), recording("b", [3, 4, 5], { flaps: 7 })]);

async function check(args, stdin) {
  const { code, stdout, stderr } = await cli(["check", "-j", ...args], { stdin });
  const report = stdout === "" ? undefined : JSON.parse(stdout);
  return { code, stderr, seconds: report?.seconds, hasFlap: report?.findings.some(({ kind }) => kind === "flap") };
}

async function clocksOf(replay) {
  const seconds = [];
  do seconds.push((replay.now().clock - START) / 1000); while (await replay.advance(0));
  return seconds;
}

/** Parts that note each time that they are read, once they have been probed. */
async function countedParts(files) {
  const reads = [];
  const parts = await Promise.all(
    Object.entries(files).map(([name, bytes]) => {
      const read = () => {
        reads.push(name);
        return bytes;
      };
      return probePart({ name, isStream: false, read });
    }),
  );
  reads.length = 0;
  return { parts, reads };
}

test("files are put in order of time, whether each is named or their folder", () =>
  withFolder({ ...ROTATED, "notes.txt": "hello", "empty.pcapng": capture() }, async (folder) => {
    const named = Object.keys(ROTATED).sort().flatMap((name) => ["--from", `${folder}/${name}`]);
    assert.equal(await check(named), { code: 2, stderr: "", seconds: 7, hasFlap: true });
    const { stderr, ...fromFolder } = await check(["--from", folder, "--from", `${folder}/./n.pcapng`]);
    assert.equal(fromFolder, { code: 2, seconds: 7, hasFlap: true });
    assert.match(stderr, /Skipped .*notes\.txt/);
  }));

test("standard input takes its place among the files", () =>
  withFolder({ "n.pcapng": ROTATED["n.pcapng"] }, async (folder) => {
    const { seconds, hasFlap } = await check(["--from", folder, "--from", "-"], ROTATED["n.10.pcapng"]);
    assert.equal([seconds, hasFlap], [7, true]);
  }));

test("a file that is named must be a capture, and a folder must hold one", () =>
  withFolder({ ...ROTATED, "other/notes.txt": "hello" }, async (folder) => {
    const errorWith = async (path) => (await check(["--from", path, "--from", `${folder}/n.pcapng`])).stderr;
    assert.match(await errorWith("/no/such"), "Cannot read /no/such");
    assert.match(await errorWith(`${folder}/other/notes.txt`), "notes.txt: ");
    assert.match((await check(["--from", `${folder}/other`])).stderr, "There is no capture");
  }));

test("a file that a crash cut short does not hide the next", () =>
  withFolder({ ...ROTATED, "n.10.pcapng": ROTATED["n.10.pcapng"].subarray(0, -9) }, async (folder) => {
    const { code, hasFlap, stderr } = await check(["--from", folder]);
    assert.equal([code, hasFlap], [3, true]);
    assert.match(stderr, /n\.10\.pcapng: The capture is cut short/);
  }));

test("a stream that goes back in time is refused, also beyond --at", async () => {
  const stream = concat([ROTATED["n.10.pcapng"], ROTATED["n.pcapng"], ROTATED["n.1.pcapng"]]);
  async function* inSmallPieces() {
    for (let at = 0; at < stream.length; at += 64) yield stream.subarray(at, at + 64);
  }
  for (const more of [[], ["--at", "+5s"]]) {
    const { code, seconds, stderr } = await check(["--from", "-", ...more], inSmallPieces());
    assert.equal([code, seconds], [3, undefined]);
    assert.match(stderr, "goes back in time");
  }
  const reordered = capture({ host: { hostname: "a" }, clock_offset: 0 }, 5, sysfsSample(), 2, sysfsSample());
  assert.match((await failureOf(openCapture(reordered))).message, "goes back in time");
});

test("files that overlap are refused by name, also other programs' captures", () => {
  const polls = (...seconds) => capture(seconds.map((second) => [second, devices("a"), counters(second)]));
  return withFolder({ "1.pcapng": polls(0, 4), "2.pcapng": polls(2, 6) }, async (folder) => {
    assert.match((await check(["--from", folder])).stderr, /2\.pcapng overlaps the file before it/);
  });
});

test("a recorder whose wall clock was set back still replays, and so does its restart", async () => {
  const before = recording("a", [0, 1]);
  const after = recording("a", [2, 3], { clockSetBy: -3600 });
  const { parts } = await countedParts({ "n.pcapng": after, "n.1.pcapng": before });
  assert.equal(await clocksOf(await openParts(parts, { position: "start" })), [0, 1, 2, 3]);
  assert.match((await failureOf(openCapture(concat([after, before])))).message, "goes back in time");

  const longRun = concat([before, recording("a", [7200], { clockSetBy: -3600 }), recording("a", [3610])]);
  assert.equal(await clocksOf(await openCapture(longRun, { position: "start" })), [0, 1, 7200, 7210]);
});

test("two hosts are an error that names them, in one file or in several", () =>
  withFolder({ "a.pcapng": recording("a", [0, 1]), "b/b.pcapng": recording("b", [0, 1]) }, async (folder) => {
    for (const args of [["--from", "-"], ["--from", "-", "--at", "+1s"], ["--from", folder]]) {
      const { code, seconds, stderr } = await check(args, TWO_HOSTS);
      assert.equal([code, seconds], [3, undefined]);
      assert.match(stderr, "2 hosts: a, b. Choose one with --host");
    }
    assert.is((await check(["--from", folder, "--host", "b"])).seconds, 1);
    assert.match((await check(["--from", folder, "--host", "c"])).stderr, 'no host "c"');
  }));

test("--host reads one host of a joined file, and offsets count from its start", async () => {
  for (const host of ["a", "b"]) {
    const { seconds, hasFlap } = await check(["--from", "-", "--host", host, "--at", "+1s"], TWO_HOSTS);
    assert.equal([seconds, hasFlap], [1, false]);
  }
  assert.match((await check(["--from", "-", "--host", "c"], TWO_HOSTS)).stderr, /no host "c".* It holds a, b\./);
  assert.match((await check(["--from", "-", "--host", "c"], capture(devices("a")))).stderr, "It names no host");
  assert.match((await check(["--host", "c"])).stderr, "Add --from FILE");
});

test("decode --summary names the hosts, and keeps their devices apart", async () => {
  const summary = async (stdin, ...more) => (await cli(["decode", "--summary", "-", ...more], { stdin })).stdout;
  assert.match(await summary(recording("a\u001b", [0])), "Host: a\\x1b\n");
  assert.is(JSON.parse(await summary(recording("a", [0]), "-j")).host, "a");
  const joined = capture({ host: { hostname: "a" } }, devices("x"), { host: { hostname: "b" } }, devices("y"));
  const { host, hosts, devices: listed } = JSON.parse(await summary(joined, "-j"));
  assert.equal([host, hosts], [null, ["a", "b"]]);
  assert.equal(listed, [{ index: 0, names: ["x"], host: "a" }, { index: 0, names: ["y"], host: "b" }]);
});

test("of rotated files, only those that --since and --at need are read", async () => {
  const { parts, reads } = await countedParts(ROTATED);
  const window = await openParts(parts, { position: "start", since: "+3s", at: "+4s", checksWholeFile: true });
  assert.equal([await clocksOf(window), reads.splice(0)], [[3, 4], ["n.2.pcapng.gz", "n.1.pcapng"]]);
  await openParts(parts, { at: new Date(START + 4500) });
  assert.equal(reads.splice(0), ["n.1.pcapng"]);
  await openParts(parts);
  assert.equal(reads.splice(0), ["n.pcapng"]);
});

test("neither a search for a device's names nor `check`'s search for traffic reads the other files", async () => {
  const { parts, reads } = await countedParts(ROTATED);
  const replay = await openParts(parts, { position: "start", at: "+1s" });
  await replay.deviceNames(["mlx5_0"]);
  assert.equal([...new Set(reads)], ["n.10.pcapng", "n.2.pcapng.gz"]);
  function* read() {
    yield ROTATED["n.2.pcapng.gz"].subarray(0, -8);
    assert.unreachable("it read on");
  }
  await WireCaptures.read([{ name: "n.2.pcapng.gz", read, isStream: false }]);
});

test("files that are no rotation are all read, since each may hold other answers", async () => {
  const { parts, reads } = await countedParts({ "x.pcapng": ROTATED["n.1.pcapng"], "y.pcapng": ROTATED["n.pcapng"] });
  await openParts(parts);
  assert.equal(reads, ["x.pcapng", "y.pcapng"]);
});

test("a device's name is found in a file that was skipped", async () => {
  const { parts } = await countedParts({ ...ROTATED, "n.10.pcapng": recording("a", [0, 1], { device: "old" }) });
  assert.equal(await (await openParts(parts)).deviceNames(["old"]), [{ index: undefined, names: ["old", "mlx5_0"] }]);
});

test.run();
