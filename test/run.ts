// run.ts [FILE | FOLDER]...: runs uvu suites, by default all that need nothing but this checkout.
// `deno test` is no use here: it exits 0 when a uvu suite fails.
import { mkdtempSync, readdirSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { readTally } from "./kernel/vm/tally.ts";

const HERE = fileURLToPath(new URL(".", import.meta.url));
const RUN_SEPARATELY = ["bench", "browser", "fixtures", "kernel", "package", "release"];

function suitesIn(path, excluded = []) {
  if (!statSync(path).isDirectory()) return path.endsWith(".test.ts") ? [resolve(path)] : [];
  return readdirSync(path).filter((name) => !excluded.includes(name)).sort().flatMap((name) =>
    suitesIn(join(path, name))
  );
}

const files = Deno.args.length ? Deno.args.flatMap((path) => suitesIn(path)) : suitesIn(HERE, RUN_SEPARATELY);
const folder = mkdtempSync(join(tmpdir(), "rdmamon-tally-")), tallyFile = join(folder, "tally.json");
const args = ["run", "-A", join(HERE, "kernel/vm/run-suites.ts"), tallyFile, ...files];
await new Deno.Command(Deno.execPath(), { args }).spawn().status;
const { passed, failed, failures, finished } = readTally(tallyFile);
rmSync(folder, { recursive: true });

if (!finished) console.log("The run ended early.");
for (const file of failures) console.log(`Failed: ${file}`);
console.log(`${passed} passed, ${failed + (finished ? 0 : 1)} failed`);
Deno.exit(failed === 0 && finished && passed > 0 ? 0 : 1);
