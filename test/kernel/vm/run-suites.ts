// run-suites.ts TALLY FILE...: runs uvu files in this one process, since Deno starts slowly under emulation.
import { basename } from "node:path";
import { pathToFileURL } from "node:url";
import { emptyTally, writeTally } from "./tally.ts";

type SuiteRun = () => Promise<[errors: string | true, passed: number, skipped: number, total: number]>;

const [tallyFile, ...files] = Deno.args;
const tally = emptyTally();
// With these set, uvu's `run()` queues a suite instead of starting it, as under uvu's own command.
const queue: SuiteRun[] = [];
Object.assign(globalThis, { UVU_DEFER: 1, UVU_INDEX: 0, UVU_QUEUE: [queue] });

let current = "";

function fail(count: number, detail: unknown): void {
  console.log(detail);
  tally.failed += count;
  if (!tally.failures.includes(current)) tally.failures.push(current);
}

async function runSuite(suite: SuiteRun): Promise<void> {
  const [errors, passed, , total] = await suite();
  tally.passed += passed;
  if (passed < total) fail(total - passed, errors === true ? "A hook of this suite failed." : errors);
}

addEventListener("unhandledrejection", (event) => {
  event.preventDefault();
  fail(1, event.reason);
});

for (const file of files) {
  current = basename(file);
  const started = performance.now();
  try {
    await import(pathToFileURL(file).href);
    if (!queue.length) fail(1, `${current} runs no suite: it must end with test.run()`);
  } catch (error) {
    fail(1, error);
  }
  for (const suite of queue.splice(0)) {
    await runSuite(suite).catch((error) => fail(1, error));
    writeTally(tallyFile, tally);
  }
  console.log(`${current} took ${Math.round((performance.now() - started) / 1000)} s`);
}
writeTally(tallyFile, { ...tally, finished: true });
// A test that timed out may have left something that would keep this process alive.
Deno.exit(tally.failed ? 1 : 0);
