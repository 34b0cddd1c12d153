import { test } from "uvu";
import * as assert from "uvu/assert";
import { screenFrame } from "../../../src/ui/top/frame.ts";
import { parseKeys } from "../../../src/ui/top/keys.ts";
import { displayWidth } from "../../../src/base/text/width.ts";
import { paint } from "../../../src/ui/top/line.ts";
import { TopModel } from "../../../src/ui/top/monitor.ts";
import { InteractiveTop } from "../../../src/ui/top/interactive.ts";
import { BLOCKS, sparkline } from "../../../src/ui/top/sparkline.ts";
import { INITIAL_VIEW, press } from "../../../src/ui/top/view.ts";
import { cli } from "../../support/cli.ts";
import { fixturePath } from "../../support/fixtures.ts";
import { seeded } from "../../support/random.ts";
import { qps, scriptedHost } from "../../support/scripted-host.ts";

const TIMELINE = ["top", "--from", fixturePath("recordings/timeline.pcap")];

async function watch(source) {
  const monitor = await TopModel.open(source);
  for (let more = true; more; more = await source.advance(1) && (await monitor.sample(), true)) {
    for (const { name } of monitor.snapshot.devices) await monitor.readProcesses(name);
  }
  return monitor.snapshot;
}

function screen(snapshot, keys = [], columns = 80, rows = 24) {
  const view = keys.reduce((view, key) => press(view, key, snapshot) ?? view, INITIAL_VIEW);
  return screenFrame(snapshot, view, { columns, rows }, { marks: BLOCKS, hasEnded: false })
    .map((line) => paint(line, columns, false));
}

/** Port `i` sends `i` Gb/s and receives twice that; the second has errors. */
function busyNode(ports, name = (i) => `mlx5_${i}`) {
  const words = (gbps, n) => 2 ** 33 + n * gbps * 1e9 / 32;
  return scriptedHost(5, (n) =>
    Array.from({ length: ports }, (_, i) => ({
      name: name(i),
      counters: {
        "counters/port_xmit_data": words(i, n),
        "counters/port_rcv_data": words(2 * i, n),
        "counters/symbol_error": i === 1 ? Math.min(n, 2) : 0,
      },
      resources: { qp: [...qps(30, 10), ...qps(1 + n, 11)] },
    })), { processes: { 10: { name: "训练\x1b[2J" }, 11: { name: "leaky" } } });
}

test("at 80x24 a port has its speed, both directions and a sparkline; errors and leaks come first", async () => {
  const text = screen(await watch(busyNode(3)), ["down", "down"]).join("\n");
  assert.match(text, /^>mlx5_2\/1 +ACTIVE +100 Gb\/s +2.00 Gb\/s +2.0% +4.00 Gb\/s +4.0% +0 +▇▇▇▇$/m);
  assert.match(text, /^GROWING COUNTERS.*\nsymbol_error +mlx5_1\/1 +0\/s +\+2 .*\nport_rcv_data +mlx5_2\/1/m);
  assert.match(text, /^PROCESSES ON mlx5_2.*\nleaky \(leak\?\) +11 +5 \(\+4\).*\n训练\\x1b\[2J +10 +30 /m);
});

test("the selection follows its port through sorting, and a filter narrows the list", async () => {
  const snapshot = await watch(busyNode(12));
  const ports = (keys) => screen(snapshot, keys, 80, 50).join("\n").match(/^[ >]mlx5_\d+/gm);
  assert.equal(ports(["j", "j"]).slice(1, 3), [" mlx5_1", ">mlx5_2"]);
  assert.equal(ports(["j", "j", "s"]).slice(-3), [">mlx5_2", " mlx5_1", " mlx5_0"]);
  assert.is(ports(["s", "s", "s"])[0], ">mlx5_1");
  assert.equal(ports([..."/_1q", "backspace", "enter", "r"]), [">mlx5_11", " mlx5_10", " mlx5_1"]);
  assert.is(ports([..."/_1", "escape"]).length, 12);
});

test("whatever the keys and the size, a frame fits the screen and holds no control character", async () => {
  const random = seeded(5), snapshot = await watch(busyNode(128, (i) => `${"é設\n".repeat(i % 9)}${i}`));
  const keys = ["up", "down", "end", "page-down", "s", "r", "/", "1", "enter", "escape", "tab", "?", " "];
  for (let round = 0; round < 100; round++) {
    const columns = 1 + random.below(200), rows = 1 + random.below(60);
    const lines = screen(snapshot, Array.from({ length: random.below(6) }, () => random.pick(keys)), columns, rows);
    assert.is(lines.length, rows);
    for (const line of lines) assert.ok(displayWidth(line) <= columns && !/\p{Cc}/u.test(line), line);
  }
});

test("a device's change is one event, whether the kernel reports it before, after or never", async () => {
  const renamed = [{ event_type: "RENAME", dev_index: 0, dev_name: "b" }];
  for (const events of [{}, { 1: renamed }, { 2: renamed }, { 3: renamed }]) {
    const snapshot = await watch(scriptedHost(5, (n) => ({ name: n < 2 ? "a" : "b" }), { events }));
    assert.equal(snapshot.events.map(({ subject, text }) => `${subject} ${text}`), ["b renamed from a"]);
  }
});

test("a failure while sampling or drawing ends the session with that error", async () => {
  const fail = () => {
    throw new Error("broken");
  };
  for (const breaks of ["devices", "draw"]) {
    const source = busyNode(1), monitor = await TopModel.open(source);
    const terminal = { size: () => ({ columns: 80, rows: 24 }), draw() {} };
    (breaks === "draw" ? terminal : source)[breaks] = fail;
    const options = { seconds: 0.01, count: Infinity, marks: BLOCKS, signal: new AbortController().signal };
    assert.is(
      await new InteractiveTop(source, monitor, terminal, options).run().catch(({ message }) => message),
      "broken",
    );
  }
});

test("without a terminal the timeline is plain frames, with each event once", async () => {
  const { code, stdout } = await cli(TIMELINE);
  assert.equal([code, stdout.includes("\x1b")], [0, false]);
  assert.match(stdout, /^rxe0\/1 +va +ACTIVE +- +[\d.]+ Mb\/s/m);
  assert.equal(
    [...stdout.matchAll(/^\d\d:\d\d:\d\d +(\S+) +(.*)/gm)].map(([, subject, text]) => `${subject} ${text}`).sort(),
    [
      "rxe0 added",
      "rxe0/1 attached to netdev va",
      "rxe0/1 went from ACTIVE to DOWN",
      "rxe0/1 went from DOWN to ACTIVE",
      "rxe1/1 went from ACTIVE to DOWN",
      "rxe1/1 went from DOWN to ACTIVE",
      "uplink removed",
      "uplink renamed from rxe0",
    ],
  );
});

test("a step without a new reading keeps the rates before it, but a second one does not", async () => {
  async function rowAfter(lastReading) {
    const source = busyNode(2), { sysfs } = source, kept = new Map();
    source.sysfs = (name, part) => {
      if (source.now().clock <= lastReading) kept.set(name + part, sysfs(name, part));
      return kept.get(name + part);
    };
    return screen(await watch(source)).find((line) => line.startsWith(" mlx5_1/1"));
  }
  assert.match(await rowAfter(3000), /100 Gb\/s +1.00 Gb\/s/);
  assert.match(await rowAfter(2000), /100 Gb\/s +- /);
});

test("--count limits the frames, and a locale without UTF-8 gets ASCII", async () => {
  const { stdout } = await cli([...TIMELINE, "--count", "3"], { env: { LANG: "C" } });
  assert.is(stdout.match(/^rdmamon top/gm).length, 3);
  assert.match(stdout, /^[ -~\n]+$/);
});

test("a sparkline tells zero, a little and unknown apart", () => {
  assert.is(sparkline([900, 0, 1, undefined, 50, 100], 5, BLOCKS), "▁▂ ▄▇");
});

test("keys are read from a burst of input", () => {
  assert.equal(parseKeys("j\x1b[A\x1bOB\x1b[6~\x1b[15~é\x01\r\x1b"), [
    "j",
    "up",
    "down",
    "page-down",
    "é",
    "enter",
    "escape",
  ]);
});

test.run();
