import { suite } from "uvu";
import * as assert from "uvu/assert";
import { foldHostNames } from "../../../src/base/text/host-list.ts";
import { concat } from "../../../src/capture/chunks.ts";
import { INCIDENT, withFolder } from "../../sources/replay/recordings.ts";
import { cli } from "../../support/cli.ts";
import { fleetOf, hostRecording } from "./fleet.ts";

const test = suite("compare");

function compare(files, ...args) {
  return withFolder(files, async (folder) => {
    const { code, stdout, stderr } = await cli(["compare", "-j", folder, ...args]);
    const report = stdout === "" ? { findings: [] } : JSON.parse(stdout);
    const lines = report.findings.map(({ host, device, summary }) => `${[host, device].join(" ").trim()}: ${summary}`);
    return { ...report, code, lines, stderr, text: (await cli(["compare", folder, ...args])).stdout };
  });
}

const flapsAt = (second) => ({ odd: { counters: (now) => ({ link_downed: Number(now >= second) }) } });

test("like hosts agree, and what they share is said once", async () => {
  const { code, findings, groups, text } = await compare(fleetOf(5));
  assert.equal([code, findings, groups.length], [0, [], 1]);
  assert.match(text, /^FLEET OK: .*5 hosts, all recorded from/);
  assert.match(text, "firmware 28.41.1000 on mlx5_0, mlx5_1\n");
});

const ODDITIES = [
  [{ kernel: "6.5.0" }, "gpu3: It has kernel 6.5.0; 4 others have 6.8.0."],
  [{ odd: { firmware: "28.39.1002" } }, "gpu3 mlx5_1: It has firmware 28.39.1002; 4 others have 28.41.1000."],
  [{ all: { firmware: "28.39.1002" } }, "gpu3: It has firmware 28.39.1002; 4 others have 28.41.1000."],
  [{ odd: { model: "MT4125", firmware: "22.1.1" } }, "gpu3 mlx5_1: It has model MT4125; 4 others have MT4129."],
  [{ odd: { gbps: 200 } }, "gpu3 mlx5_1: It has rate 200 Gb/s; 4 others have 400 Gb/s."],
  [{ odd: { isUp: false } }, "gpu3 mlx5_1: It has state DOWN; 4 others have ACTIVE."],
  [{ odd: { width: 8 } }, "gpu3 mlx5_1: It has PCIe x8 at 32 GT/s; 4 others have x16 at 32 GT/s."],
  [{ odd: { mtu: 1500 } }, "gpu3 mlx5_1: It has MTU 1500; 4 others have 9000."],
  [{ all: { gidIndex: 5 } }, "gpu3: It has RoCE v2 GID index 5 (IPv4); 4 others have 3 (IPv4)."],
  [{ all: { pfc: [] } }, "gpu3: It has PFC off; 4 others have on priority 3."],
  [{ odd: { dscp: 24 } }, "gpu3 mlx5_1: It has the DSCP table 24:3; 4 others have 26:3."],
  [{ all: { pause: true } }, "gpu3: It has link pause rx on, tx on; 4 others have rx off, tx off."],
  [{ names: ["mlx5_0"] }, "gpu3: It lacks mlx5_1; 4 others have mlx5_1."],
  [{ names: ["mlx5_0", "mlx5_1", "mlx5_2"] }, "gpu3: It has mlx5_2; 4 others have no such device."],
];

for (const [oddity, expected] of ODDITIES) {
  test(`the odd host gets one finding: ${expected}`, async () => {
    const { code, lines, groups } = await compare(fleetOf(5, { 3: oddity }));
    assert.equal(lines, [expected]);
    assert.ok(code === 1 || code === 2);
    assert.equal(groups.map(({ hosts }) => hosts.length), [4, 1]);
  });
}

test("two jumbo MTUs are only a note", async () => {
  const { code, lines } = await compare(fleetOf(5, { 3: { odd: { mtu: 4200 } } }));
  assert.equal([code, lines], [0, ["gpu3 mlx5_1: It has MTU 4200; 4 others have 9000."]]);
});

test("hosts on which nothing could be measured are unknown, even if all are alike in that", async () => {
  const { code, findings } = await compare(fleetOf(2, { all: { names: [] } }));
  assert.equal([code, findings.map(({ kind }) => kind)], [3, ["unmeasured", "unmeasured"]]);
});

test("the redacted files of two hosts are never taken for one host", async () => {
  await withFolder({ a: hostRecording("gpu0"), b: hostRecording("gpu1", { from: 60 }) }, async (folder) => {
    for (const name of ["a", "b"]) await cli(["extract", `${folder}/${name}`, `${folder}/${name}.pcapng`, "--redact"]);
    const { code, stderr } = await cli(["check", "--from", `${folder}/a.pcapng`, "--from", `${folder}/b.pcapng`]);
    assert.is(code, 3);
    assert.match(stderr, "The input holds 2 hosts");
  });
});

test("devices under other names are still compared with their like", async () => {
  const { lines } = await compare(fleetOf(4, { 1: { names: ["rocep0s0", "rocep1s0"], odd: { mtu: 1500 } } }));
  assert.equal(lines.sort(), [
    "gpu1 rocep1s0: It has MTU 1500; 3 others have 9000.",
    "gpu1: It has rocep0s0, rocep1s0; 3 others have mlx5_0, mlx5_1.",
  ]);
});

test("the adapter's counters in a recording name the host that pauses, or loses FEC blocks", async () => {
  const growing = (name, rate) => ({ odd: { adapterCounters: (second) => ({ [name]: Math.floor(second * rate) }) } });
  const pausing = await compare(fleetOf(4, { 2: growing("tx_pause_duration", 4e5) }));
  assert.equal(pausing.lines, ["gpu2 mlx5_1: The port paused its switch for 40.0% of the time."]);
  const losing = await compare(fleetOf(4, { 2: growing("fec_uncorrectable_blocks", 50) }));
  assert.equal(losing.lines, ["gpu2 mlx5_1: The link has more bit errors than FEC can correct."]);
});

test("two hosts, or two halves, show both sides", async () => {
  assert.equal((await compare(fleetOf(2, { 2: { kernel: "6.5.0" } }))).lines, [
    "gpu1: It has kernel 6.8.0; gpu2 has 6.5.0.",
    "gpu2: It has kernel 6.5.0; gpu1 has 6.8.0.",
  ]);
  const old = { kernel: "6.5.0" };
  const { findings, text } = await compare(fleetOf(8, { 1: old, 2: old, 3: old, 8: old }));
  assert.is(findings.length, 8);
  assert.match(text, "gpu[1-3,8]: It has kernel 6.5.0; 4 others have 6.8.0.");
  assert.match(text, "gpu[4-7]: It has kernel 6.8.0; 4 others have 6.5.0.");
});

test("what a host does not show is neither a difference nor agreement", async () => {
  const { lines, not_checked } = await compare(fleetOf(4, { 2: { all: { gidIndex: undefined } } }));
  assert.equal(lines, []);
  assert.ok(not_checked.some((line) => line.startsWith("RoCE v2 GID index on gpu2:")), not_checked.join("\n"));
});

test("errors that stay under check's thresholds stand out against the other hosts", async () => {
  const losing = (rate) => ({ odd: { counters: (second) => ({ packet_seq_err: rate * second }) } });
  assert.equal((await compare(fleetOf(4, { all: losing(300) }))).lines, []);
  const { code, lines } = await compare(fleetOf(4, { all: losing(2), 4: losing(300) }));
  assert.equal([code, lines], [1, ["gpu4 mlx5_1: Its packet_seq_err grows by 300/s; the median of 3 others is 2/s."]]);
  assert.is((await compare(fleetOf(4, { 4: losing(2) }))).code, 0);
});

test("the first host to fail comes first", async () => {
  const { code, findings, timeline, text } = await compare(fleetOf(4, { 1: flapsAt(4), 3: flapsAt(2), 4: flapsAt(3) }));
  assert.equal([code, findings.map(({ host }) => host)], [2, ["gpu3", "gpu4", "gpu1"]]);
  assert.equal(timeline.map(({ host, time, in_common_stretch }) => [host, time.slice(17, 19), in_common_stretch]), [
    ["gpu3", "02", true],
    ["gpu4", "03", true],
    ["gpu1", "04", true],
  ]);
  assert.match(
    text,
    /^FLEET CRITICAL: gpu3 mlx5_1\/1: .*\n\nTime line.*\n.*\+0\.0 s +CRITICAL +gpu3.*\n.*\+1\.0 s.*gpu4/,
  );
});

test("the time line marks what not all hosts could have seen, and a recording that stops", async () => {
  const late = { from: 3, seconds: 100 };
  const files = fleetOf(3, { 1: { ...flapsAt(1), seconds: 10 }, 2: late, 3: late });
  const { timeline, start, end } = await compare(files);
  assert.equal(timeline.map(({ kind, in_common_stretch }) => [kind, in_common_stretch]), [["flap", false], [
    "recording_ends",
    true,
  ]]);
  assert.equal([start, end], ["2026-01-01T00:00:03.000000Z", "2026-01-01T00:00:10.000000Z"]);
  assert.equal((await compare(files, "--since", "2026-01-01T00:00:03Z")).lines, []);
  assert.equal((await compare(files, "--exclude", "mlx5_1")).lines, []);
});

test("what check says of every host is no difference, but is not passed over", async () => {
  const { lines, not_checked } = await compare(fleetOf(3, { all: { seconds: 0 } }));
  assert.equal(lines, []);
  assert.match(not_checked.join("\n"), /finds on every host alike: .*could not be measured/);
});

test("a host that cannot be read is unknown, and the others are still compared", async () => {
  const files = { ...fleetOf(3), "gpu4.pcapng": "", "README": "hello" };
  files["gpu2.pcapng"] = files["gpu2.pcapng"].subarray(0, -5);
  const { code, findings, hosts } = await compare(files);
  assert.equal([code, hosts.length], [3, 3]);
  assert.equal(findings.map(({ host, kind }) => [host.replace(/.*\//, ""), kind]), [["gpu4.pcapng", "unreadable"], [
    "gpu2",
    "unreadable",
  ]]);
});

test("a host's rotated files are one host, and a joined file is several", async () => {
  const { hosts, lines } = await compare({
    "a/n.1.pcapng": hostRecording("a"),
    "a/n.pcapng": hostRecording("a", { from: 6 }),
    "joined.pcapng": concat([hostRecording("b"), hostRecording("c", { kernel: "6.5.0" })]),
  });
  assert.equal(hosts.map(({ host, end }) => [host, end.slice(17, 19)]), [["a", "11"], ["b", "05"], ["c", "05"]]);
  assert.equal(lines, ["c: It has kernel 6.5.0; 2 others have 6.8.0."]);
});

test("one host is refused, but two files of it are compared as before and after", async () => {
  const { code, stderr } = await compare({ "n.pcapng": INCIDENT });
  assert.is(code, 3);
  assert.match(stderr, "needs two hosts or more");
  const { lines } = await compare({
    "old.pcapng": hostRecording("a"),
    "new.pcapng": hostRecording("a", { kernel: "7" }),
  });
  assert.match(lines.join("\n"), /a \(.*new\.pcapng\): It has kernel 7; a \(.*old\.pcapng\) has 6\.8\.0/);
});

test("a host's name stays text", async () => {
  const { text } = await compare({
    ...fleetOf(2),
    "x.pcapng": hostRecording("x\u001b[2J", { kernel: "\u001b[1m", ...flapsAt(1) }),
  });
  assert.equal([text.includes("\u001b"), text.includes("x\\x1b[2J")], [false, true]);
});

test("host names fold as in Slurm", () => {
  assert.is(
    foldHostNames(["gpu08", "gpu10", "gpu09", "gpu12", "login", "r1n9-ib", "r1n10-ib"]),
    "gpu[08-10,12], login, r1n[9-10]-ib",
  );
});

test.run();
