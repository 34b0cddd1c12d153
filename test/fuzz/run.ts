// run.ts [DURATION] [--seed N] [--target NAME]... [--input FILE]: mutates the fixtures through every parser.
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { plural } from "../../src/base/text/plural.ts";
import { formatTable } from "../../src/base/text/table.ts";
import { parseDuration } from "../../src/base/time.ts";

const FAILURES_FOLDER = fileURLToPath(new URL("../../.cache/fuzz/", import.meta.url));
const HANG_SECONDS = 20, MAX_RESIDENT_BYTES_PER_WORKER = 1.5e9;

const { values, positionals } = parseArgs({
  args: Deno.args,
  allowPositionals: true,
  options: {
    seed: { type: "string", default: "1" },
    target: { type: "string", multiple: true, default: [] },
    input: { type: "string" },
  },
});
const seconds = parseDuration(positionals[0] ?? "60s", "The duration");
const workerCount = values.input ? 1 : Math.min(availableParallelism(), 8);
const counts = new Map(), failures = new Map();

function fail(name, cause, bytes) {
  const kind = `${name}: ${cause.split("\n").slice(0, 2).join(" ").replace(/\d+|".*?"/g, "").slice(0, 160)}`;
  if (failures.has(kind) || failures.size >= 30) return;
  failures.set(kind, name);
  const path = `${FAILURES_FOLDER}${name}-${failures.size}`;
  mkdirSync(FAILURES_FOLDER, { recursive: true });
  writeFileSync(path, bytes);
  console.log(`FAIL: repeat it with --target ${name} --input ${path}\n${cause.slice(0, 1200)}\n`);
}

function fuzz(seed) {
  const worker = new Worker(new URL("worker.ts", import.meta.url), { type: "module" });
  const state = new Uint32Array(new SharedArrayBuffer(8)), current = new Uint8Array(new SharedArrayBuffer(2 ** 22));
  const { promise, resolve } = Promise.withResolvers();
  let running, lastCount = -1;
  const abandon = (cause) => {
    fail(running, cause, current.slice(0, state[1]));
    resolve();
  };
  const watchdog = setInterval(() => {
    if (running && state[0] === lastCount) abandon(`No progress in ${HANG_SECONDS} s.`);
    else if (Deno.memoryUsage().rss > MAX_RESIDENT_BYTES_PER_WORKER * workerCount) abandon("Memory keeps growing.");
    lastCount = state[0];
  }, HANG_SECONDS * 1000);
  worker.onmessage = ({ data: { name, count, failure, bytes, finished } }) => {
    if (finished) resolve();
    else if (failure) fail(name, failure, bytes);
    else counts.set(running = name, (counts.get(name) ?? 0) + count);
  };
  worker.postMessage({
    seed,
    seconds,
    only: values.target,
    state,
    current,
    input: values.input && new Uint8Array(readFileSync(values.input)),
  });
  return promise.finally(() => clearInterval(watchdog));
}

await Promise.all(Array.from({ length: workerCount }, (_, i) => fuzz(Number(values.seed) * 1000 + i)));
const total = [...counts.values()].reduce((sum, count) => sum + count, 0), failed = new Set(failures.values()).size;
console.log(formatTable([...counts, ["in all", total]].map(([name, count]) => [name, plural(count, "input")]), "lr"));
console.log(`${counts.size - failed} passed, ${failed} failed`);
Deno.exit(failed ? 1 : 0);
