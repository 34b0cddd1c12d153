import { test } from "uvu";
import * as assert from "uvu/assert";
import { ClosedPipe } from "../../../cli/io.ts";
import { runCli } from "../../../cli/run.ts";
import { parseExpectedRate } from "../../../src/analysis/health/expectations.ts";
import { cli } from "../../support/cli.ts";
import { fixture, fixturePath } from "../../support/fixtures.ts";

const TIMELINE = ["check", "--from", fixturePath("recordings/timeline.pcap")];

async function check(args, options) {
  const { code, stdout } = await cli([...args, "-j"], options), report = JSON.parse(stdout);
  return {
    ...report,
    code,
    brief: report.findings.map(({ severity, kind, device }) => `${severity} ${kind} ${device}`),
  };
}

test("the timeline's flap is found, and neither its rename nor its re-add is a fault", async () => {
  const { code, brief, findings } = await check(TIMELINE);
  assert.equal([code, brief], [2, ["critical flap rxe0", "critical flap rxe1", "note device_change rxe0"]]);
  assert.match(findings[0].first, "2026-12-25T09:24:40.");
  assert.is(findings[2].summary, "The device was renamed from rxe0 to uplink, then removed, then added.");
});

test("a window without the flap is OK, though the totals show it", async () => {
  for (const window of [["--at", "+12s"], ["--window", "10s"], ["--since", "+20s"]]) {
    assert.is((await check([...TIMELINE, ...window])).code, 0, window.join(" "));
  }
});

test("--device follows its device through a rename", async () => {
  const { brief } = await check([...TIMELINE, "--device", "rxe0"]);
  assert.equal(brief, ["critical flap rxe0", "note device_change rxe0"]);
});

test("thresholds come from a file", async () => {
  const stdin = "\ufeff# lab\r\nFlap critical 3\r\nflap warning 0\r\n";
  const { code, findings } = await check([...TIMELINE, "--thresholds", "-"], { stdin });
  assert.is(code, 1);
  assert.match(findings[0].evidence[0], "standard input:3");
});

test("a full counter with a wider twin hides nothing", async () => {
  const { code, brief } = await check(["check", "--window", "0.05", "--sysfs", fixturePath("sysfs/rxe-linux-7.3")]);
  assert.equal([code, brief], [0, ["note past_errors rxe0"]]);
});

test("a capture with one reading, or none, is unknown", async () => {
  for (const name of ["rxe-065-stat", "rxe-014-link", "rxe-001-dev"]) {
    assert.is((await check(["check", "--from", fixturePath(`nldev/linux-7.3/${name}.pcap`)])).code, 3, name);
  }
});

test("every failure exits with 3", async () => {
  const slips = [["--nope"], ["--window"], ["--window", "soon"], ["--expect-rate", "fast"], ["--expect-ports", "2,a"]];
  for (const slip of [...slips, ["--device", "rxe7"], ["word"], ["--thresholds", "/nonexistent"], ["--at", "x"]]) {
    const { code, stderr } = await cli([...TIMELINE, ...slip]);
    assert.is(code, 3, slip.join(" "));
    assert.match(stderr, /^rdmamon: (?!Unexpected)/);
  }
  const cut = await cli(["check", "--from", "-"], { stdin: fixture("recordings/timeline.pcap").subarray(0, 30_000) });
  assert.is(cut.code, 3);
});

test("a closed pipe keeps the verdict", async () => {
  const closed = {
    write() {
      throw new ClosedPipe();
    },
    isTerminal: () => false,
  };
  const io = { stdout: closed, stderr: closed, env() {}, interruption: () => new AbortController().signal };
  assert.is(await runCli(TIMELINE, io), 2);
});

test("a speed is in gigabits, however it is written", () => {
  for (const text of ["400", "400G", "400 Gb/sec", "400gbps", "400GbE", "0.4T", "400000Mb/s"]) {
    assert.is(parseExpectedRate(text), 50e9, text);
  }
  for (const text of ["0", "", "50GB/s"]) assert.throws(() => parseExpectedRate(text), /--expect-rate/, text);
});

test.run();
