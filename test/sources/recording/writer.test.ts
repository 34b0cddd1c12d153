import { suite } from "uvu";
import * as assert from "uvu/assert";
import { concat } from "../../../src/capture/chunks.ts";
import { RecordingWriter } from "../../../src/sources/recording/writer.ts";
import { openCapture } from "../../../src/sources/replay/replay.ts";
import { capture, counters, devices, event, exchange, failureOf, replayOf, START } from "../replay/script.ts";
import { seeded } from "../../support/random.ts";

const test = suite("the recording format");

function recording() {
  const blocks = [], recorder = new RecordingWriter((bytes) => blocks.push(bytes), true);
  const at = (second, offset = 0) => ({ clock: START + second * 1000, time: START + second * 1000 + offset });
  recorder.start(at(0), { hostname: "node" });
  const send = (stamp, datagrams) =>
    recorder.exchange(datagrams.map((bytes) => ({ stamp, bytes })), datagrams[0][7] !== 0);
  return { recorder, at, send, bytes: () => (recorder.flush(), concat(blocks)) };
}

async function counterSamples(bytes, options = {}) {
  const replay = await openCapture(bytes, { position: "start", ...options }), samples = [];
  do {
    const { time, clock, value } = await replay.portCounters((await replay.devices())[0], 1);
    samples.push([(time - START) / 1000, (clock - START) / 1000, Number(value[0].stat_hwcounter_entry_value)]);
  } while (await replay.advance(1));
  return samples;
}

function poll({ recorder, at, send }, second, value, offset = 0) {
  send(at(second, offset), devices("a"));
  send(at(second + 0.25, offset), counters(value, 0, { seq: 100 + second }));
  recorder.endSample(at(second + 0.5, offset), at(second).clock);
}

test("an answer that repeats takes a few bytes, and keeps its own time", async () => {
  const one = recording();
  poll(one, 0, 5);
  const first = one.bytes().length;
  poll(one, 1, 5);
  assert.ok(one.bytes().length - first < 120);
  poll(one, 2, 6);
  poll(one, 3, 5);
  assert.equal(await counterSamples(one.bytes()), [[0.25, 0.25, 5], [1.25, 1.25, 5], [2.25, 2.25, 6], [3.25, 3.25, 5]]);
});

test("a request that was given up fails in the replay too, until the same answer comes again", async () => {
  const one = recording();
  poll(one, 0, 5);
  const request = { command: "STAT_GET", attributes: { dev_index: 0, port_index: 1 } };
  one.recorder.unanswered(one.at(1), request, "timeout");
  const failure = await failureOf(counterSamples(one.bytes()));
  assert.equal([failure.code, failure.message.startsWith("a does not answer.")], ["timeout", true]);
  poll(one, 2, 5);
  const replay = await openCapture(one.bytes());
  assert.is((await replay.portCounters((await replay.devices())[0], 1)).clock, START + 2250);
});

test("devices that were left out are not in the replay, which says so", async () => {
  const replay = await replayOf({ host: {} }, devices("a", "b"), {
    sysfs_devices: ["a", "b", "c"],
    left_out: [{ name: "b", index: 1 }, { name: "c" }],
  }, event("RENAME", { dev_index: 1, dev_name: "d" }));
  assert.equal([(await replay.devices()).map(({ name }) => name), await replay.sysfsDevices()], [["a"], ["a"]]);
  assert.equal(replay.gaps(), ["b, c: left out of the recording"]);
});

test("a clock that is set changes the times shown, but not the time between samples", async () => {
  const one = recording();
  [0, 3_600_000, 3_600_000, -60_000].forEach((offset, second) => poll(one, second, second >> 1, offset));
  const expected = [[0.25, 0.25, 0], [3601.25, 1.25, 0], [3602.25, 2.25, 1], [-56.75, 3.25, 1]];
  assert.equal(await counterSamples(one.bytes()), expected);
  assert.equal(await counterSamples(one.bytes(), { at: "+2.6s" }), expected.slice(0, 3));
});

test("changes to sysfs replay to the same files", async () => {
  const random = seeded(3), { recorder, at, bytes } = recording(), written = [];
  const values = ["0", "1", "", 'a"\n', { error: "EINVAL" }, { error: "EIO" }];
  for (let second = 0; second < 200; second++) {
    const names = ["a", "b"].filter(() => random.chance(0.9)), sample = {};
    recorder.sysfsDevices(at(second), names);
    for (const name of names) {
      const paths = ["x", "y", "constructor", "ports/1/z"].filter(() => random.chance(0.8));
      sample[name] = Object.fromEntries(paths.map((path) => [path, random.pick(values)]));
      recorder.sysfs(name, "counters", { ...at(second), value: sample[name] });
    }
    recorder.endSample(at(second), at(second).clock);
    written.push(sample);
  }
  const replay = await openCapture(bytes(), { position: "start" }), read = [];
  do {
    const sample = {};
    for (const name of await replay.sysfsDevices()) sample[name] = (await replay.sysfs(name, "counters")).value;
    read.push(sample);
  } while (await replay.advance(0));
  const sorted = (samples) =>
    samples.map((sample) => Object.entries(sample).map(([name, files]) => [name, Object.entries(files).sort()]));
  assert.equal(sorted(read), sorted(written));
});

test("a device's sysfs files follow a rename, and go with the device", async () => {
  const start = [
    { host: {} },
    devices("a"),
    { sysfs_devices: ["a"], sysfs: { device: "a", part: "info", files: { fw_ver: "1" } } },
  ];
  const renamed = await replayOf(start, event("RENAME", { dev_index: 0, dev_name: "b" }));
  assert.equal([await renamed.sysfsDevices(), (await renamed.sysfs("b", "info")).value], [["b"], { fw_ver: "1" }]);
  const replaced = await replayOf(start, devices("", "a"));
  assert.equal([await replaced.sysfsDevices(), (await failureOf(replaced.sysfs("a", "info"))).code], [
    [],
    "not_recorded",
  ]);
});

test("processes are written once, and forgotten when they are no longer asked about", async () => {
  const { recorder, at, bytes } = recording(), job = { name: "job", tgid: 1, cgroup: "0::/x", rdmaLimits: undefined };
  recorder.processes(at(0), [7, 8], new Map([[7, job], [8, { name: "old" }]]));
  const size = bytes().length;
  recorder.processes(at(1), [7], new Map([[7, { name: "job" }]]));
  assert.is(bytes().length, size);
  recorder.processes(at(1000), [7], new Map([[7, job]]));
  assert.equal(await (await openCapture(bytes())).processes([7, 8, Deno.pid], true), new Map([[7, job]]));
});

test("what a later version adds, and members of the wrong shape, are passed over", async () => {
  const replay = await openCapture(capture(
    { rdmamon: 9, host: { hostname: "node", rack: 4 }, thermals: [1] },
    devices("a"),
    { sysfs: { device: "a", part: "future", files: {} }, event: { kind: "future" }, again: [[99, 1]] },
    { sysfs: { device: "a", part: "info", files: { x: 5 } }, processes: [1], sample: "x", sysfs_devices: [2] },
    exchange(1000, {}, []),
  ));
  assert.is((await replay.host()).hostname, "node");
  assert.is((await replay.devices()).length, 1);
  assert.is((await failureOf(replay.sysfs("a", "info"))).code, "not_recorded");
  assert.equal(replay.remarks(), []);
});

test("after a failed write nothing more is written, and the failure is kept", () => {
  let writes = 0;
  const recorder = new RecordingWriter(() => {
    if (++writes === 2) throw new Error("full");
  });
  const stamp = { time: START, clock: START };
  recorder.start(stamp, {});
  recorder.sysfsDevices(stamp, []);
  assert.throws(() => recorder.endSample(stamp, START), /^full$/);
  assert.is(writes, 2);
});

test.run();
