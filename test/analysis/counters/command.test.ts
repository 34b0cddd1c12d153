import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { cli, jsonLines, startCli } from "../../support/cli.ts";
import { fixturePath } from "../../support/fixtures.ts";
import { ACTIVE_PORT, inFolder, withSysfsTree } from "../../support/sysfs-tree.ts";

const RXE = ["--sysfs", fixturePath("sysfs/rxe-linux-7.3")];
const TIMELINE = ["--from", fixturePath("recordings/timeline.pcap")];
const counters = (...args) => cli(["counters", ...args]);
const json = async (...args) => JSON.parse((await counters("-j", ...args)).stdout);
const named = (port, name, group = "driver") => port.counters.find((one) => one.name === name && one.group === group);

test("totals show a saturated counter first, beside the true count", async () => {
  const { stdout, code } = await counters(...RXE);
  assert.is(code, 0);
  assert.match(stdout, /^rxe0\/1 +ACTIVE +LINK_UP +Ethernet +10 Gb\/s/);
  assert.match(stdout, /TOTAL\n +link_downed +pma +at least 255 +Saturated at 8 bits.*\n +link_downed +driver +300\n/);
  assert.not.match(stdout, "symbol_error");
  assert.match(
    (await counters(...RXE, "--all", "--explain")).stdout,
    /symbol_error +pma +0 +events, 16 bits, stops +Minor/,
  );
});

test("JSON and CSV have every counter and the standard totals", async () => {
  const { ports: [port] } = await json(...RXE, "--explain", "rxe0/1");
  assert.equal([port.transmit_bytes, port.receive_packets], [{ value: 4104 }, { value: 40 }]);
  assert.equal(named(port, "link_downed", "pma"), {
    ...{ name: "link_downed", group: "pma", value: 255, unit: "events", bits: 8, kind: "saturating", category: "flap" },
    ...{ saturated: true, superseded_by: "driver/link_downed", meaning: "Times the link went down" },
  });
  assert.ok(port.counters.every(({ meaning }) => meaning));
  const lines = (await counters(...RXE, "--csv")).stdout.trimEnd().split("\n");
  assert.is(lines.length, 1 + 4 + port.counters.length);
  assert.match(lines[1], /Z,rxe0,1,standard,transmit_bytes,4104,bytes,,,,,,$/);
});

test("values past 2^53 are exact, and odd names stay text", () => {
  const files = inFolder("hw_counters", { '=cmd("a,b")': 2n ** 64n - 2n, "\x1b[2J": 1 });
  return withSysfsTree({ "@dev": files }, async ({ root }) => {
    assert.match((await counters("--sysfs", root, "-j")).stdout, '"value":18446744073709551614,');
    assert.match(
      (await counters("--sysfs", root, "--csv")).stdout,
      `,'@dev,1,driver,"'=cmd(""a,b"")",18446744073709551614,`,
    );
    for (const format of [[], ["-j"], ["--csv"]]) {
      assert.not.match((await counters("--sysfs", root, ...format)).stdout, "\x1b");
    }
  });
});

test("growth in a capture is the difference of what rdma printed meanwhile", async () => {
  const printed = jsonLines(readFileSync(fixturePath("recordings/timeline.stat.ndjson"), "utf8")).flat()
    .filter(({ ifname }) => ifname === "rxe1");
  const { ports: [port] } = await json(...TIMELINE, "rxe1");
  assert.is(port.transmit_bytes.growth, printed.at(-1).sent_bytes - printed[0].sent_bytes);
  assert.equal([port.transmit_bytes.status, named(port, "link_downed").growth], ["exact", 1]);
});

test("--since and --at bound the window", async () => {
  const flaps = async (...window) => named((await json(...TIMELINE, "rxe1", ...window)).ports[0], "link_downed").growth;
  assert.equal([
    await flaps("--at", "+8s"),
    await flaps("--since", "+8s", "--at", "+25s"),
    await flaps("--since", "+25s"),
  ], [0, 1, 0]);
});

test("a series follows a rename and a re-add, with no rate across the latter", async () => {
  const steps = jsonLines((await counters(...TIMELINE, "-j", "--interval", "0.1", "rxe0")).stdout).flatMap((
    { ports },
  ) => ports);
  assert.equal([...new Set(steps.map(({ device }) => device))], ["rxe0", "uplink"]);
  const inexact = steps.map(({ transmit_bytes }) => transmit_bytes).filter(({ status }) => status !== "exact");
  assert.is(inexact.filter(({ status }) => status === "reset").length, 1);
  assert.ok(inexact.every(({ rate }) => rate === null));
  assert.match(
    (await counters(...TIMELINE, "--interval", "1")).stdout,
    /was rxe0\n[^]*link_downed|link_downed[^]*was rxe0\n/,
  );
});

test("--count limits a live series, and CSV has one header", async () => {
  const { stdout } = await counters(...RXE, "--interval", "10ms", "--count", "3", "--csv");
  assert.equal([/^time,/gm, /,transmit_bytes,4104,bytes,,0,exact,/g].map((pattern) => stdout.match(pattern).length), [
    1,
    3,
  ]);
});

test("Ctrl-C ends a window early, with its report", async () => {
  const running = startCli(["counters", ...RXE, "--duration", "1h"]);
  running.interrupt();
  assert.match((await running.done).stdout, /^Growth in the/);
  assert.match((await counters(...RXE, "--duration", "50ms")).stdout, /^Growth in the/);
});

test("a job's report has what grew, errors first and explained, and its exit code", () => {
  const files = { ...ACTIVE_PORT, ...inFolder("hw_counters", { sent_pkts: 1, rdma_sends: 5, retry_exceeded_err: 0 }) };
  return withSysfsTree({ a: files, b: files }, async ({ root, path }) => {
    const script = `cd "$0"; echo 11 > sent_pkts; echo 2 > retry_exceeded_err; exit 7`;
    const { code, stdout } = await counters(
      "--sysfs",
      root,
      "--",
      "sh",
      "-c",
      script,
      path("b", "ports/1/hw_counters"),
    );
    assert.is(code, 7);
    assert.match(
      stdout,
      /\n\nb\/1[^]*RATE\n +retry_exceeded_err +driver +2 +\+2 .*ran out of retries.*\n +sent_pkts .*\+10 [^]*\na\/1/,
    );
    assert.not.match(stdout, "rdma_sends");
  });
});

test("a port is called free of errors only when that is certain", () => {
  const withErrors = (count) => ({ "ports/1/counters/symbol_error": count, "ports/1/counters/port_rcv_packets": "1" });
  const devices = {
    quiet: withErrors("7"),
    faulty: withErrors("7"),
    saturated: withErrors("65535"),
    unreadable: withErrors("?"),
    uncounted: { "ports/1/counters/port_rcv_packets": "1" },
  };
  return withSysfsTree(devices, async ({ root, path }) => {
    const job = ["sh", "-c", 'echo 8 > "$0"', path("faulty", "ports/1/counters/symbol_error")];
    const sections = (await counters("--sysfs", root, "--", ...job)).stdout.split("\n\n");
    assert.is(sections.length, 6);
    const clean = sections.filter((section) => section.includes("No known error or congestion counter grew."));
    assert.equal(clean.map((section) => section.split("/")[0]), ["quiet"]);
  });
});

test("a job runs without any device, and a signal's code is passed on", () =>
  withSysfsTree({}, async ({ root }) => {
    const { code, stderr } = await counters("--sysfs", root, "--", "sh", "-c", "kill -TERM $$");
    assert.is(code, 143);
    assert.match(stderr, /no RDMA device/);
  }));

test("on-demand paging regions give pages per fault and per invalidation", async () => {
  const { paging_regions } = await json("--from", fixturePath("nldev/linux-7.3/vendor-035-stat-mr.pcap"));
  assert.equal(paging_regions.map((region) => [region.mrn, region.pages_per_fault, region.pages_per_invalidation]), [[
    1,
    512,
    undefined,
  ], [2, 1, 512]]);
});

test("PerfMgt replies in a capture are samples, and the extended ones are preferred", async () => {
  const { ports: [port] } = await json("--from", fixturePath("mad/roce-pma.pcap"));
  assert.equal([port.device, port.transmit_bytes.value, port.transmit_bytes.growth], ["192.0.2.2", 1755 * 4, 993 * 4]);
  assert.equal([named(port, "symbol_error", "pma").status, named(port, "port_xmit_data", "pma").saturated], [
    "saturated",
    true,
  ]);
});

test("a recording gives the same totals", () =>
  withSysfsTree({}, async ({ root }) => {
    const file = join(root, "totals.pcapng"), live = await counters(...RXE, "--all", "--write", file);
    assert.equal((await counters("--all", "--from", file)).stdout, live.stdout);
    assert.match((await counters("--from", file, "--interval", "1")).stderr, "needs two readings");
  }));

test("a recording gives the same series", () =>
  withSysfsTree({}, async ({ root }) => {
    const file = join(root, "series.pcapng"), series = ["--interval", "20ms", "--count", "3", "--csv"];
    const live = await counters(...RXE, ...series, "--write", file);
    assert.equal((await counters("--from", file, "--interval", "1ms", "--csv")).stdout, live.stdout);
  }));

test("mistakes are named", async () => {
  const cases = [
    [["rxe1"], /no device "rxe1". Did you mean "rxe0"/],
    [["rxe0/2"], /rxe0 has no port 2. It has 1/],
    [["rxe0/x"], /like mlx5_0 or mlx5_0\/1/],
    [["a", "b"], /one DEV/],
    [["--exclude", "*"], /Every device is left out/],
    [["--interval", "0"], /at least 1ms/],
    [["--interval", "soon"], /not a duration/],
    [["--count", "0"], /1 or more/],
    [["-j", "--csv"], /not both/],
    [["--"], /no command after/],
    [["--", ""], /no command after/],
    [["--count", "1", "--", "true"], /--count does not go/],
    [["--", "/no/such/program"], /no such program/],
  ];
  for (const [args, message] of cases) {
    const { code, stdout, stderr } = await counters(...RXE, ...args);
    assert.equal([code, stdout], [1, ""], args.join(" "));
    assert.match(stderr, message);
  }
});

test("every capture gives counters or a reason", async () => {
  for (const folder of ["nldev/linux-6.1", "mad"]) {
    for (const name of readdirSync(fixturePath(folder)).filter((name) => name.endsWith(".pcap"))) {
      const { code, stdout, stderr } = await counters("--from", fixturePath(`${folder}/${name}`));
      assert.ok(code === 0 ? stdout : /capture/i.test(stderr), `${name}: ${stderr}`);
    }
  }
});

test.run();
