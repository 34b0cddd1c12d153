import { Buffer } from "node:buffer";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { gzipSync } from "node:zlib";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { concat } from "../../../src/capture/chunks.ts";
import { readFabric } from "../../../src/fabric.ts";
import { fatTree, hostName } from "../../support/cabling.ts";
import { cli, jsonLines } from "../../support/cli.ts";
import { fixturePath } from "../../support/fixtures.ts";
import { MadeUpFabric } from "../../support/made-up-fabric.ts";

let folder;
/** Two sweeps, ten seconds apart. In the second, one link has had errors. */
let early;
let late;

function saved(name, contents) {
  writeFileSync(`${folder}/${name}`, contents);
  return `${folder}/${name}`;
}

const fabricOf = (stdin, ...args) => cli(["fabric", "--from", "-", ...args], { stdin });

test.before(async () => {
  folder = mkdtempSync(`${tmpdir()}/rdmamon-`);
  const fabric = new MadeUpFabric(fatTree());
  fabric.port("leaf0", 1).counters.PortXmitData = 2n ** 63n + 1n;
  early = (await fabric.sweep()).capture;
  fabric.time += 10_000;
  fabric.port("spine1", 3).counters.SymbolErrorCounter = 48211;
  late = (await fabric.sweep()).capture;
});

test.after(() => rmSync(folder, { recursive: true }));

test("the text has a first line that stands alone, a summary and the findings", async () => {
  assert.equal((await fabricOf(early)).stdout.split("\n").slice(0, 5), [
    "FABRIC OK: Nothing is wrong. (30 nodes, 32 links)",
    "",
    "Nodes     6 switches in 2 tiers, 24 adapters",
    "Links     32 at 4X HDR",
    "Manager   gpu000 mlx5_0/1 (LID 4)",
  ]);
  const { code, stdout } = await fabricOf(gzipSync(late));
  assert.is(code, 1);
  assert.match(
    stdout,
    /^FABRIC WARNING: leaf2\/8 ↔ spine1\/3 has counted far more errors.*SymbolErrorCounter is 48,211/s,
  );
});

test("JSON has exact counters, and is the same when indented", async () => {
  const { stdout } = await fabricOf(late, "-j");
  assert.match(stdout, '"PortXmitData":9223372036854775809,');
  assert.equal(JSON.parse((await fabricOf(late, "-jp")).stdout), JSON.parse(stdout));
});

test("several sweeps make a window, which --at and --since narrow", async () => {
  const both = concat([early, late]);
  assert.match((await fabricOf(both)).stdout, /^FABRIC CRITICAL: .* in the window\. \(.*watched for 10\.0 s\)/);
  assert.is((await fabricOf(both, "--at", "+5s")).code, 0);
  assert.is((await fabricOf(both, "--since", "+5s")).code, 1);
  assert.match((await fabricOf(both, "--since", "+1h")).stderr, "no sweep within those times");
  assert.match((await fabricOf(early, "--window", "5s")).stdout, "Not checked: errors in a window");
  mkdirSync(`${folder}/sweeps`);
  saved("sweeps/a", late);
  saved("sweeps/b", early);
  assert.is((await cli(["fabric", "--from", `${folder}/sweeps`])).stdout, (await fabricOf(both)).stdout);
});

test("--baseline and the library's baseline agree", async () => {
  const { code, stdout } = await fabricOf(late, "-j", "--baseline", saved("early", early));
  assert.is(code, 2);
  assert.equal(JSON.parse(stdout).findings, (await readFabric(late, { baseline: early })).findings);
});

test("the lists have a row for each link and each node", async () => {
  const links = await fabricOf(late, "--links");
  assert.equal([links.code, links.stdout.split("\n").length], [0, 34]);
  assert.match(links.stdout, /^leaf2\/8 +\d+ +0 +↔ +spine1\/3 +\d+ +48,211 +4X +HDR +ACTIVE +error_total$/m);
  assert.match((await fabricOf(late, "--nodes")).stdout, /^spine1 +switch +2 +0x0+1e000 +60 +4\/6 +warning$/m);
  const [header, ...rows] = (await fabricOf(late, "--links", "--csv")).stdout.trim().split("\n").map((row) =>
    row.split(",")
  );
  const noisy = rows.find((row) => row[header.indexOf("b_SymbolErrorCounter")] === "48211");
  assert.equal([rows.length, noisy.length, noisy[0], noisy[header.indexOf("b_name")]], [
    32,
    header.length,
    "leaf2",
    "spine1",
  ]);
});

test("descriptions stay text, and namesakes are told apart by GUID", async () => {
  const fabric = new MadeUpFabric(fatTree().setRate("leaf1", "spine0", "1xHDR"));
  fabric.nodes.get("leaf1").description = '=cmd("\x1b[2J",1)|\n';
  fabric.nodes.get("spine0").description = "Quantum";
  fabric.nodes.get("spine1").description = "Quantum";
  fabric.nodes.get(hostName(2)).ignores = 0x10;
  const { capture } = await fabric.sweep();
  for (const args of [[], ["-j"], ["--links"], ["--nodes"], ["--links", "--csv"], ["--nodes", "--csv"]]) {
    assert.not.match((await fabricOf(capture, ...args)).stdout, "\x1b");
  }
  assert.match((await fabricOf(capture)).stdout, /^[^|\n]* ↔ Quantum \(0x0+1d000\)\/2 runs at 1X/);
  const csv = (await fabricOf(capture, "--nodes", "--csv")).stdout;
  assert.match(csv, '\n"\'=cmd(""\\x1b[2J"",1)|",');
  assert.match(csv, "\n0x0000000000004000,0x0000000000004000,adapter,");
});

test("a node name map renames nodes, however it was saved", async () => {
  const text = '# Row 3\r\n\r\n0x1e000 "core #7"  # spare\r\n0x1E000 "later"\r\n  4096\track one\r\n';
  for (const bytes of [text, `\ufeff${text}`, Buffer.from(`\ufeff${text}`, "utf16le")]) {
    const { stdout } = await fabricOf(late, "--links", "--node-name-map", saved("map", bytes));
    assert.match(stdout, /^rack one\/8 .* core #7\/1 /m);
  }
  assert.match((await readFabric(late, { nodeNameMap: text })).findings[0].summary, "↔ core #7/3");
  const { code, stderr } = await fabricOf(late, "--node-name-map", saved("map", '0x1 "a"\nleaf2 0x2\n'));
  assert.equal([code, /map, line 2: this is not a GUID and a name/.test(stderr)], [3, true]);
});

test("a capture that is cut short gives what it has, and is not OK", async () => {
  const { code, stdout, stderr } = await fabricOf(early.subarray(0, early.length - 20_001));
  assert.equal([code, stdout.split(":")[0]], [3, "FABRIC UNKNOWN"]);
  assert.match(stderr, "cut short at frame");
  assert.is((await readFabric(early.subarray(0, -1))).damage.code, "truncated");
});

test("perf finds a node of a saved sweep by name or GUID", async () => {
  const path = saved("late", late);
  const ports = async (...words) =>
    jsonLines((await cli(["perf", "-j", "--from", path, ...words])).stdout)
      .map(({ node, port, fields }) => `${node}/${port} ${fields.SymbolErrorCounter}`);
  assert.equal(await ports("spine1", "3"), ["spine1/3 48211"]);
  assert.equal(await ports("spine1/2-3"), ["spine1/2 0", "spine1/3 48211"]);
  assert.equal(await ports("0x000000000001e000", "1,3"), ["spine1/1 0", "spine1/3 48211"]);
  assert.equal(await ports("gpu007"), ["gpu007 mlx5_0/1 0"]);
  assert.is((await ports("spine1")).length, 4);
  assert.match((await cli(["perf", "--from", path, "spnie1"])).stderr, 'Did you mean "spine1"');
  assert.match((await cli(["perf", "--from", path, "spine1", "9"])).stderr, "spine1 has no port 9");
});

test("bad input is refused with the code for unknown", async () => {
  const refusals = [
    [["--from", fixturePath("mad/roce-pma.pcap")], "holds no sweep"],
    [["--from", saved("text", "hello")], "not a"],
    [["--from", "x", "--links", "--nodes"], "does not go with"],
    [["--from", "x", "mlx5_0"], "DEV/PORT is for this host"],
    [["--from", "-", "--baseline", "-"], "cannot both be standard input"],
    [["--from", "x", "--window", "0"], "more than zero"],
    [["--from", "x", "--in-flight", "0"], "from 1 to"],
  ];
  for (const [args, message] of refusals) {
    const { code, stderr } = await cli(["fabric", ...args]);
    assert.is(code, 3, args.join(" "));
    assert.match(stderr, message);
  }
  assert.is(await readFabric(early, { nodeNameMap: 5 }).catch(({ code }) => code), "invalid");
});

test.run();
