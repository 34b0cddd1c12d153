import { gunzipSync } from "node:zlib";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { checkCapture } from "../../../src/analysis/health/wire-captures.ts";
import { check as checkInLibrary } from "../../../src/health.ts";
import { cli, startCli } from "../../support/cli.ts";
import { mad, pcap, roce } from "../../support/fabric.ts";
import { fixture, fixturePath } from "../../support/fixtures.ts";
import { captureOf, Op, Syndrome } from "../../support/made-up-traffic.ts";
import { inCheckout } from "../../support/markdown.ts";
import { big } from "../../support/wire.ts";

const scene = (name) => fixturePath(`flows/${name}.pcap.gz`);
const bytesOf = (name) => new Uint8Array(gunzipSync(fixture(`flows/${name}.pcap.gz`)));
const RECORDING = fixturePath("recordings/version-1.pcapng.gz");

async function check(args, options) {
  const { code, stdout, stderr } = await cli(["check", "-j", ...args], options);
  const report = stdout ? JSON.parse(stdout) : undefined;
  const kinds = report?.findings.filter(({ severity }) => severity !== "note").map(({ kind }) => kind);
  return { code, stderr, report, kinds };
}

test("each staged fault is a finding, and a sound capture is OK", async () => {
  for (
    const [name, code, kinds] of [
      ["clean", 0, []],
      ["mixed", 0, []],
      ["loss", 1, ["flow_loss"]],
      ["ack-loss", 1, ["flow_loss"]],
      ["read-loss", 1, ["flow_loss"]],
      ["not-ready", 1, ["flow_not_ready"]],
      ["ecn.receiver", 1, ["flow_congestion"]],
      ["dead-peer", 2, ["flow_no_answer"]],
      ["bad-key", 2, ["flow_remote_access"]],
      ["mtu-mismatch", 2, ["flow_invalid_request"]],
      ["black-hole", 2, ["flow_path_mtu"]],
    ]
  ) {
    const result = await check(["--from", scene(name.includes(".") ? name : `${name}.sender`)]);
    assert.equal([result.code, result.kinds], [code, kinds], name);
  }
});

test("the text names the flow, the frame and what was not checked", async () => {
  const { stdout } = await cli(["check", "--from", scene("dead-peer.sender")]);
  assert.match(stdout, /^RDMA CRITICAL: The peer stopped answering on 192\.0\.2\.1 QP 39 > 198\.51\.100\.2 QP 109\./);
  assert.match(stdout, /3 flows.*frame 62.*capture of the\s+wire/s);
});

test("a rejected connect is a warning", async () => {
  const { code, report } = await check(["--from", fixturePath("mad/roce-any-interface.pcap")]);
  assert.is(code, 1);
  assert.match(report.findings.find(({ kind }) => kind === "connect_failed").evidence[0], /rejected by the server/);
});

test("so is one whose reply the server repeats in vain", async () => {
  const cm = (attribute, ids, route) =>
    roce(mad({ madClass: 7, method: 3, attribute, at: { 24: ids.map(big.u32) } }), route);
  const kindsAfter = async (replies) => {
    const packets = [cm(0x10, [11, 0]), ...Array(replies).fill(cm(0x13, [22, 11], { from: 2, to: 1 }))];
    return (await check(["--from", "-"], { stdin: pcap(101, packets) })).kinds;
  };
  assert.equal([await kindsAfter(1), await kindsAfter(3)], [[], ["connect_failed"]]);
});

test("traffic that cannot be judged is unknown, not OK", async () => {
  for (const name of ["dc", "iwarp"]) {
    const { code, kinds } = await check(["--from", fixturePath(`flows/${name}.pcap`)]);
    assert.equal([code, kinds], [3, ["flows_unseen"]], name);
  }
  assert.is((await check(["--from", scene("clean.sender"), "--since", "+1h"])).code, 3);
  const { code, report } = await check(["--from", scene("clean.requests-only")]);
  assert.is(code, 0);
  assert.match(report.not_checked.join(), /the delivery of 4 flows/);
});

test("--at and --window end the capture before the fault", async () => {
  for (const option of [["--at", "+4.5s"], ["--window", "4.5s"]]) {
    assert.is((await check(["--from", scene("dead-peer.sender"), ...option])).code, 0);
  }
});

test("standard input may be the wire or a host", async () => {
  assert.equal((await check(["--from", "-"], { stdin: bytesOf("bad-key.sender") })).kinds, ["flow_remote_access"]);
  const piped = await check(["--from", "-"], { stdin: fixture("recordings/version-1.pcapng.gz") });
  assert.equal(piped.report, (await check(["--from", RECORDING])).report);
});

test("an interrupted stream of the wire is not OK", async () => {
  async function* stdin() {
    yield bytesOf("clean.sender");
    running.interrupt();
  }
  const running = startCli(["check", "--from", "-"], { stdin: stdin() });
  assert.is((await running.done).code, 3);
});

test("of several files, a finding names its own, and a host's recording is judged too", async () => {
  const { report } = await check(["--from", scene("clean.sender"), "--from", scene("bad-key.sender")]);
  assert.equal([report.flows, report.findings[0].evidence[0]], [7, `In ${scene("bad-key.sender")}`]);
  const both = await check(["--from", RECORDING, "--from", scene("bad-key.sender")]);
  assert.ok(both.report.ports > 0 && both.kinds.includes("flow_remote_access"));
});

test("a question about ports fails on a capture that shows none", async () => {
  const { code, stderr } = await check(["--from", scene("clean.sender"), "--expect-ports", "1"]);
  assert.is(code, 3);
  assert.match(stderr, /does not show any RDMA device/);
});

test("a capture that is cut short gives its findings, and then fails", async () => {
  const { code, kinds, stderr } = await check(["--from", "-"], { stdin: bytesOf("loss.sender").slice(0, -5) });
  assert.equal([code, kinds.sort()], [3, ["damaged_capture", "flow_loss"]]);
  assert.match(stderr, /frame 7\d\d/);
});

test("the verdict on a sound capture or recording that is cut short is not OK", async () => {
  for (const bytes of [bytesOf("clean.sender"), gunzipSync(fixture("recordings/version-1.pcapng.gz"))]) {
    const { code, report, kinds } = await check(["--from", "-"], { stdin: bytes.subarray(0, -5) });
    assert.equal([code, report.status === "ok", kinds.includes("damaged_capture")], [3, false, true]);
  }
});

test("a snap length that hides the NAKs leaves the verdict unknown", async () => {
  const packets = [
    { opcode: Op.sendOnly, qp: 9, psn: 0, payload: 64, asks: true },
    { opcode: Op.ack, from: 2, to: 1, qp: 5, psn: 0, syndrome: Syndrome.access },
  ];
  const { code, kinds } = await check(["--from", "-"], { stdin: captureOf(packets, { snap: 54 }) });
  assert.equal([code, kinds], [3, ["flows_unseen"]]);
});

test("thresholds can turn a kind off", async () => {
  const args = ["--from", scene("ecn.receiver"), "--thresholds", "-"];
  assert.is((await check(args, { stdin: "flow_congestion off\n" })).code, 0);
});

test("the library's check takes the wire, as bytes or as a stream", async () => {
  const bytes = bytesOf("bad-key.sender");
  for (const input of [bytes, new Blob([bytes]).stream()]) {
    const { status, findings, flows } = await checkInLibrary(input);
    assert.equal([status, findings[0].kind, flows], ["critical", "flow_remote_access", 3]);
  }
  assert.is((await checkInLibrary(bytesOf("clean.sender").slice(0, -5))).status, "unknown");
});

test("checkCapture gives the command's findings", async () => {
  for (const name of ["flows/dead-peer.sender.pcap.gz", "recordings/version-1.pcapng.gz"]) {
    const { findings } = await checkCapture(() => fixture(name));
    const { report } = await check(["--from", fixturePath(name)]);
    assert.equal(findings.map(({ summary }) => summary), report.findings.map(({ summary }) => summary));
  }
});

test("a saved sweep is sent on to fabric", async () => {
  const { code, stdout } = await cli(["check", "-j", "--from", inCheckout("samples/fabric.pcapng.gz")]);
  assert.is(code, 3);
  assert.match(JSON.parse(stdout).findings[0].advice, "rdmamon fabric --from");
});

test.run();
