import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { constants, gunzipSync } from "node:zlib";
import { suite } from "uvu";
import * as assert from "uvu/assert";
import { concat } from "../../../src/capture/chunks.ts";
import { gunzip } from "../../../src/capture/gzip.ts";
import { GzipFile } from "../../../src/sources/linux/gzip-file.ts";
import { RDMAMON } from "../../kernel/support/commands.ts";
import { start, stopAll } from "../../kernel/support/programs.ts";
import { waitFor } from "../../kernel/support/wait.ts";
import { cli } from "../../support/cli.ts";
import { seeded } from "../../support/random.ts";
import { withTree } from "../linux/tree.ts";

const test = suite("compressed recordings");
withTree(test);
test.after.each(stopAll);

function samplesIn(path) {
  const text = gunzipSync(readFileSync(path), { finishFlush: constants.Z_SYNC_FLUSH }).toString("latin1");
  return text.split('"sample":').length - 1;
}

test("the file is whole gzip after every write, and what can wait is not held for long", async ({ folder }) => {
  const random = seeded(5);
  const path = `${folder}/a.gz`;
  const file = new GzipFile(path, false);
  const written = [];
  for (const size of [1, 200_000, 10, 65_536]) {
    written.push(random.bytes(size));
    file.write(written.at(-1));
    assert.ok(gunzipSync(readFileSync(path)).equals(concat(written)));
    assert.is(file.size(), readFileSync(path).length);
  }
  const size = file.size();
  file.write(Uint8Array.of(7), true);
  await waitFor("the write", () => file.size() > size);
  assert.is(gunzipSync(readFileSync(path)).at(-1), 7);
  file.close();
});

test("a reader that the recorder overtakes ends cleanly where it was", async ({ folder }) => {
  const path = `${folder}/a.gz`;
  const file = new GzipFile(path, false);
  async function* readWhileItGrows() {
    file.write(Uint8Array.of(1, 2, 3));
    const first = readFileSync(path);
    yield first;
    file.write(seeded(1).bytes(100));
    yield readFileSync(path).subarray(first.length);
  }
  const parts = [];
  for await (const part of gunzip(readWhileItGrows())) parts.push(...part);
  assert.equal(parts, [1, 2, 3]);
  file.close();
});

test("`record` compresses a sample's readings together", async ({ sysfs, folder }) => {
  const path = `${folder}/a.gz`;
  assert.is((await cli(["record", path, "--sysfs", sysfs, "--interval", "10ms", "--duration", "0.3"])).code, 0);
  const flushes = readFileSync(path, "latin1").split("\0\0\xff\xff").length - 1;
  const notes = gunzipSync(readFileSync(path)).toString("latin1").split('{"rdmamon":').length - 1;
  assert.ok(flushes < notes, `${flushes} flushes for ${notes} notes`);
});

test("kill -9 loses no sample, and a restart carries the rotation on", async ({ sysfs, folder }) => {
  const path = `${folder}/a.pcapng.gz`;
  const command = ["record", path, "--sysfs", sysfs, "--interval", "10ms", "--max-size", "3KB"];
  const recorder = start([...RDMAMON, ...command]);
  await waitFor("two rotations", () => existsSync(`${folder}/a.2.pcapng.gz`));
  await recorder.stop("SIGKILL");
  const files = () => readdirSync(folder).filter((name) => name !== "sys").map((name) => `${folder}/${name}`);
  const allSamples = () => files().reduce((sum, file) => sum + samplesIn(file), 0);
  const before = allSamples();
  assert.is((await cli([...command, "--duration", "0"])).code, 0);
  assert.equal([before > 2, allSamples()], [true, before]);
  execFileSync("gzip", ["-t", ...files()]);
  const { code, stdout } = await cli(["counters", ...files().flatMap((file) => ["--from", file])]);
  assert.equal([code, stdout.includes("rxe0")], [0, true]);
});

test.run();
