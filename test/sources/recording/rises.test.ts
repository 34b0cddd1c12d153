// Version 2 of the format, which `record` writes when it compresses.
import { readFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import { suite } from "uvu";
import * as assert from "uvu/assert";
import { concat } from "../../../src/capture/chunks.ts";
import { readRecordBatches } from "../../../src/capture/read.ts";
import { RecordingWriter } from "../../../src/sources/recording/writer.ts";
import { openCapture } from "../../../src/sources/replay/replay.ts";
import { waitFor } from "../../kernel/support/wait.ts";
import { cli } from "../../support/cli.ts";
import { fixture, fixturePath } from "../../support/fixtures.ts";
import { withTree } from "../linux/tree.ts";
import { capture, counters, devices, failureOf, START } from "../replay/script.ts";
import { recordRestlessHost } from "./restless-host.ts";

const test = suite("recordings with rises");
withTree(test);
const FIXTURE = "recordings/version-2.pcapng.gz";
const textOf = (bytes) => new TextDecoder("latin1").decode(bytes);

/** Every reading of every sample, with its time. */
async function readingsIn(bytes) {
  const replay = await openCapture(bytes, { position: "start" }), readings = [];
  do {
    for (const device of await replay.devices()) {
      const answers = await Promise.allSettled([
        replay.portCounters(device, 1),
        replay.sysfs(device.name, "info"),
        replay.sysfs(device.name, "counters"),
        replay.network.counters(`eth${device.index}`),
      ]);
      // Version 1 gives a repeat's time as a difference of two doubles.
      const rounded = (reading) => ({ ...reading, time: reading.time.toFixed(3), clock: reading.clock.toFixed(3) });
      readings.push(answers.map(({ value, reason }) => value ? rounded(value) : reason.message));
    }
  } while (await replay.advance(0));
  return { readings, remarks: replay.remarks() };
}

test("each reading and its time are those of a recording without rises", async () => {
  for (let seed = 1; seed <= 12; seed++) {
    const [plain, short] = [false, true].map((writesRises) => recordRestlessHost({ seed, samples: 40, writesRises }));
    assert.ok(short.length < plain.length * 0.7, `seed ${seed}: ${short.length} of ${plain.length} bytes`);
    assert.equal(await readingsIn(short), await readingsIn(plain), `seed ${seed}`);
  }
});

test("the fixture opens whole, and an extract of it is the same in version 1", async ({ folder }) => {
  const { readings, remarks } = await readingsIn(fixture(FIXTURE));
  const [driver, , sysfs, network] = readings.at(-1);
  assert.equal([readings.length, remarks], [40, []]);
  assert.equal([
    driver.value[0].stat_hwcounter_entry_value,
    sysfs.value["ports/1/counters/port_rcv_data"],
    network.value[0].counters[0].value,
  ], [1152921504606860876n, "1152921504606854024", 1152920351685349980n]);

  for (const [name, ...flags] of [["plain"], ["redacted", "--redact"]]) {
    assert.is((await cli(["extract", fixturePath(FIXTURE), `${folder}/${name}`, ...flags])).code, 0);
    const extract = readFileSync(`${folder}/${name}`);
    assert.not.match(textOf(extract), /"rdmamon":2|"rises"|"series"/);
    const copied = (await readingsIn(extract)).readings;
    if (name === "plain") assert.equal(copied, readings);
    else assert.equal(copied.map(([driver]) => driver.value), readings.map(([driver]) => driver.value));
  }
});

test("`record` writes rises only when it compresses", async ({ sysfs, folder }) => {
  for (const name of ["a.pcapng", "a.pcapng.gz"]) {
    await cli(["record", `${folder}/${name}`, "--sysfs", sysfs, "--interval", "10ms", "--duration", "0.3"]);
  }
  assert.not.match(textOf(readFileSync(`${folder}/a.pcapng`)), /"rdmamon":2|"series"/);
  assert.match(textOf(gunzipSync(readFileSync(`${folder}/a.pcapng.gz`))), /"rdmamon":2.*"series"/);
});

test("after a lost or unfitting row, later rises are not added to what is left", async () => {
  const path = "ports/1/counters/link_downed";
  const sysfs = (member, text) => ({ device: "rxe0", part: "counters", [member]: { [path]: text } });
  const rises = { rdmamon: 2, rises: [[9, 0, [1]], ["a", 0, [1]]], sample: 1 };
  const start = [{ host: {} }, devices("rxe0"), counters(5, 0, { seq: 9 }), { sysfs: sysfs("files", "0") }];
  const recording = (second) =>
    capture(...start, { sysfs: sysfs("changed", "1"), series: "a" }, 1, rises, 2, second, 3, rises);
  const cutShort = recording({ ...rises, mark: 1 });
  cutShort[textOf(cutShort).indexOf('"mark"')] = 0;
  const driverCounter = async (replay) =>
    (await replay.portCounters((await replay.devices())[0], 1)).value[0].stat_hwcounter_entry_value;

  const whole = await openCapture(recording(rises));
  assert.equal([await driverCounter(whole), (await whole.sysfs("rxe0", "counters")).value[path]], [8n, "4"]);
  for (const bytes of [cutShort, recording({ rises: [[9, 0, [1, 1]]] }), recording({ rises: [["a", 0, []]] })]) {
    const replay = await openCapture(bytes);
    assert.is(await driverCounter(replay), 6n);
    assert.is((await failureOf(replay.sysfs("rxe0", "counters"))).code, "not_recorded");
    assert.match(replay.remarks().join(), "has lost 1 reading");
  }
});

test("rows do not wait for the end of a sample that is slow or large", async () => {
  const writes = [], stamp = { time: START, clock: START };
  const writer = new RecordingWriter((blocks, canWait) => writes.push({ blocks, canWait }), true, true);
  const read = (count) => writer.sysfs("rxe0", "counters", { ...stamp, value: { a: `${count}` } });
  writer.start(stamp, {});
  [0, 1, 2].forEach(read);
  await waitFor("the row", () => textOf(writes.at(-1).blocks).includes('"rises"'));
  assert.is(writes.at(-1).canWait, false);

  for (let count = 3; count < 20_000; count++) read(count);
  writer.flush();
  for await (const batch of readRecordBatches(concat(writes.map(({ blocks }) => blocks)))) {
    assert.ok(batch.every(({ json }) => json.length < 60_000));
  }
});

test.run();
