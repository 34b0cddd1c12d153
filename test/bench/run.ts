// run.ts [NAME]...: runs the benchmarks in this folder, by default all, and prints each figure beside its target.
import { readdirSync } from "node:fs";
import { cpus } from "node:os";
import { formatTable } from "../../src/base/text/table.ts";

const NOT_BENCHMARKS = ["captures", "first-release", "measure", "run"];
const all = readdirSync(new URL(".", import.meta.url)).filter((name) => name.endsWith(".ts"))
  .map((name) => name.slice(0, -3)).filter((name) => !NOT_BENCHMARKS.includes(name)).sort();

console.log(`${cpus().length} × ${cpus()[0].model}, Deno ${Deno.version.deno}`);
let failed = false;
for (const name of Deno.args.length ? Deno.args : all) {
  console.log(`\n${name}`);
  try {
    const figures = await (await import(`./${name}.ts`)).run();
    const rows = figures.map((
      { what, value, unit, target = "", met },
    ) => [what, value.toFixed(value < 10 ? 2 : value < 100 ? 1 : 0), unit, target, met === false ? "MISSED" : ""]);
    console.log(formatTable(rows, "lr", "  ").trimEnd());
    failed ||= figures.some(({ met }) => met === false);
  } catch (error) {
    console.log(`  Could not run: ${error.message}`);
    failed = true;
  }
}
Deno.exit(failed ? 1 : 0);
