import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import * as esbuild from "esbuild";
import { suite } from "uvu";
import * as assert from "uvu/assert";
import { BatchReader } from "../../../src/sources/linux/batch-reader.ts";
import { codeOf } from "../../../src/sources/linux/files.ts";
import { UNREAD } from "../../../src/sources/linux/read-worker-protocol.ts";
import { ReadWorkers } from "../../../src/sources/linux/read-workers.ts";
import { waitFor } from "../../kernel/support/wait.ts";
import { withTree, writeFiles } from "./tree.ts";

const test = suite("the worker that reads files");
withTree(test);

const opened = [];
const openWorkers = (source) => opened[opened.push(new ReadWorkers(source)) - 1];
test.after.each(() => opened.splice(0).forEach((workers) => workers.close()));

const FILES = { a: "1\n", empty: "", lines: "x\ny\n", accent: "é", long: "9".repeat(5000), z: "2" };
const BATCH = ["a", "empty", "lines", "accent", "long", "z", "missing", "a"];
const TEXTS = ["1", "", "x\ny", UNREAD, UNREAD, "2", UNREAD, UNREAD];
const MANY = Array(1000).fill("a");

test("a batch gives plain texts, leaves the rest unread, and stops at a failure", async ({ folder }) => {
  writeFiles(folder, FILES);
  const worker = await openWorkers().start();
  assert.equal(await worker.readBatch(folder, BATCH), TEXTS);
  assert.equal(await worker.readBatch(`${folder}/missing`, ["a"]), [UNREAD]);
  assert.is(new TextDecoder().decode(await worker.readFile(`${folder}/accent`)), "é");
  assert.is(await worker.readFile(`${folder}/sys`).catch(codeOf), "EISDIR");
});

test("it works from one bundle, under Node.js and Deno", async ({ folder }) => {
  writeFiles(folder, FILES);
  const contents = `import { ReadWorker } from "./read-worker.ts";
    const worker = await ReadWorker.start();
    const failure = await worker.readFile("missing").catch((error) => error.code);
    console.log(JSON.stringify([await worker.readBatch(".", ${JSON.stringify(BATCH)}), failure]));
    worker.close();`;
  const resolveDir = fileURLToPath(new URL("../../../src/sources/linux", import.meta.url));
  const options = { bundle: true, minify: true, format: "esm", platform: "node", outfile: `${folder}/bundle.mjs` };
  await esbuild.build({ ...options, stdin: { contents, resolveDir } }).finally(() => esbuild.stop());
  for (const [program, ...args] of [["node"], [Deno.execPath(), "run", "-A"]]) {
    const printed = execFileSync(program, [...args, "bundle.mjs"], { cwd: folder, encoding: "utf8" });
    assert.equal(JSON.parse(printed), [TEXTS, "ENOENT"], program);
  }
});

test("batches start once they pay, and a stuck worker is replaced", async ({ folder }) => {
  writeFiles(folder, FILES);
  execFileSync("mkfifo", [`${folder}/hangs`]);
  const batches = new BatchReader(openWorkers());
  const untilItReads = () => waitFor("a batch", async () => (await batches.read(folder, MANY))?.[999] === "1");
  assert.is(await batches.read(folder, ["a"]), undefined);
  await untilItReads();
  const results = await Promise.all([batches.read(folder, ["hangs"]), batches.read(folder, ["a"])]);
  assert.equal(results, ["slow", undefined]);
  await untilItReads();
  writeFileSync(`${folder}/hangs`, "1");
});

test("a worker that cannot start is reported", async ({ folder }) => {
  const workers = openWorkers("throw new Error('broken on purpose')");
  const batches = new BatchReader(workers);
  assert.is(await batches.read(folder, MANY), undefined);
  assert.match((await waitFor("the failure", () => workers.failure)).message, "broken on purpose");
  assert.is(await batches.read(folder, MANY), undefined);
});

test.run();
