import { execFileSync } from "node:child_process";
import { closeSync, constants, mkdirSync, openSync, rmSync, writeFileSync } from "node:fs";
import { suite } from "uvu";
import * as assert from "uvu/assert";
import { concat } from "../../../src/capture/chunks.ts";
import { LiveHost } from "../../../src/sources/linux/host.ts";
import { RecordingWriter } from "../../../src/sources/recording/writer.ts";
import { openCapture } from "../../../src/sources/replay/replay.ts";
import { ACTIVE_PORT, inFolder, withSysfsTree } from "../../support/sysfs-tree.ts";
import { failureOf } from "../replay/script.ts";

const test = suite("sysfs with devices that are costly, hung or unreadable");

const DEVICE = { ...ACTIVE_PORT, "ports/1/lid": "0x1", ...inFolder("counters", { link_downed: 0, symbol_error: 0 }) };
const devicesNamed = (prefix, count) =>
  Object.fromEntries(Array.from({ length: count }, (_, i) => [`${prefix}${i}`, DEVICE]));

function withHost(devices, use) {
  return withSysfsTree(devices, async (tree) => {
    const blocks = [];
    const host = new LiveHost({ sysfs: tree.root }, new RecordingWriter((bytes) => blocks.push(bytes)));
    const read = async (name, part, query) => (await host.sysfs(name, part, query)).value;
    await use({ ...tree, host, read, replay: () => openCapture(concat(blocks)) }).finally(() => host.close());
  });
}

function replaceWithFile(path) {
  rmSync(path, { recursive: true });
  writeFileSync(path, "");
}

test("ports that cannot be listed are an error at once, live and in a replay, until they are back", () =>
  withHost({ a: DEVICE }, async ({ path, write, read, replay }) => {
    for (let i = 0; i < 17; i++) await Promise.all([read("a", "info"), read("a", "counters")]);
    replaceWithFile(path("a", "ports"));
    for (const part of ["info", "counters", "gids"]) {
      const live = await failureOf(read("a", part));
      assert.is(live.code, "io");
      assert.match(live.message, "Cannot list the ports of a in sysfs (ENOTDIR)");
      assert.is((await failureOf((await replay()).sysfs("a", part))).message, live.message);
    }
    rmSync(path("a", "ports"));
    assert.match((await failureOf(read("a", "info"))).message, "ENOENT");
    write("a", DEVICE);
    assert.is((await read("a", "info"))["ports/1/state"], "4: ACTIVE");
  }));

test("a port or a counter folder that cannot be listed reads as a failed file", () =>
  withHost({ a: { ...DEVICE, "ports/1/hw_counters": "", "ports/2": "" } }, async ({ read }) => {
    assert.equal((await read("a", "info"))["ports/2/state"], { error: "ENOTDIR" });
    assert.equal(await read("a", "counters"), {
      ...inFolder("counters", { link_downed: "0", symbol_error: "0" }),
      "ports/1/hw_counters/*": { error: "ENOTDIR" },
      "ports/2/counters/*": { error: "ENOTDIR" },
    });
  }));

test("refused error counters leave the traffic counters, and are not all tried", () =>
  withHost({ a: { ...ACTIVE_PORT, ...inFolder("counters", { port_xmit_data: 7, symbol_error: 1 }) } }, async (tree) => {
    for (const name of ["VL15_dropped", "link_downed", "link_error_recovery", "port_rcv_errors"]) {
      mkdirSync(tree.path("a", `ports/1/counters/${name}`));
    }
    const files = await tree.read("a", "counters");
    assert.is(files["ports/1/counters/port_xmit_data"], "7");
    assert.equal(files["ports/1/counters/symbol_error"], { error: "EISDIR" });
  }));

test("hw_counters are left out only for the ports named", () => {
  const files = { ...inFolder("hw_counters", { x: 1, lifespan: 10 }), "ports/2/hw_counters/x": 2, "hw_counters/y": 3 };
  return withHost({ a: files }, async ({ read }) => {
    const others = { "ports/2/hw_counters/x": "2", "hw_counters/y": "3" };
    const [without, all] = await Promise.all([read("a", "counters", { skipHwCountersOf: [1] }), read("a", "counters")]);
    assert.equal(without, others);
    assert.is(all["ports/1/hw_counters/x"], "1");
    const withLifespan = await read("a", "counters", { skipHwCountersOf: [1], withLifespan: true });
    assert.equal(withLifespan, { ...others, "ports/1/hw_counters/lifespan": "10" });
  });
});

test("a port's other files are read again only when its state or rate changes", () =>
  withHost({ a: DEVICE }, async ({ read, write }) => {
    const after = async (changes) => {
      write("a", Object.fromEntries(Object.entries(changes).map(([name, text]) => [`ports/1/${name}`, text])));
      const files = await read("a", "info");
      return [files["ports/1/lid"], files["ports/1/phys_state"]];
    };
    assert.equal(await after({}), ["0x1", "5: LinkUp"]);
    assert.equal(await after({ lid: "0x2" }), ["0x1", "5: LinkUp"]);
    assert.equal(await after({ rate: "50 Gb/sec (2X EDR)" }), ["0x2", "5: LinkUp"]);
    assert.equal(await after({ state: "1: DOWN", phys_state: "3: Disabled", lid: "0x3" }), ["0x3", "3: Disabled"]);
    assert.equal(await after({ phys_state: "2: Polling" }), ["0x3", "2: Polling"]);
  }));

test("40 hung devices leave the healthy ones readable", () =>
  withHost({ ...devicesNamed("hung", 40), ...devicesNamed("sound", 4) }, async ({ host, path, read }) => {
    const names = await host.sysfsDevices();
    const pipes = names.filter((name) => name.startsWith("hung"))
      .flatMap((name) => ["link_downed", "symbol_error"].map((file) => path(name, `ports/1/counters/${file}`)));
    pipes.forEach((pipe) => rmSync(pipe));
    execFileSync("mkfifo", pipes);
    try {
      for (let round = 0; round < 2; round++) {
        const values = await Promise.all(names.map(async (name) => Object.values(await read(name, "counters"))));
        const expected = names.map((name) => Array(2).fill(name.startsWith("hung") ? { error: "ETIMEDOUT" } : "0"));
        assert.equal(values, expected);
      }
    } finally {
      for (const pipe of pipes) closeSync(openSync(pipe, constants.O_RDWR));
    }
  }));

test("among 1,000 virtual functions no sound file times out", () =>
  withHost(devicesNamed("vf", 1000), async ({ host, read }) => {
    const names = await host.sysfsDevices();
    const parts = await Promise.all(names.flatMap((name) => [read(name, "info"), read(name, "counters")]));
    const values = parts.flatMap((files) => Object.values(files));
    assert.equal([values.length, values.filter((value) => typeof value !== "string")], [7000, []]);
    assert.equal(host.remarks(), []);
  }));

test.run();
