// format.mjs [--check]: formats the checkout. `deno fmt` deletes AssemblyScript's decorators, so Prettier takes assembly/.
import { spawnSync } from "node:child_process";
import process from "node:process";

const cwd = new URL("..", import.meta.url);
const isCheck = process.argv.includes("--check");
const formatters = [
  ["build/deno.mjs", "fmt", "-q", ...(isCheck ? ["--check"] : [])],
  ["node_modules/prettier/bin/prettier.cjs", isCheck ? "--check" : "--write", "--log-level=warn", "assembly/**/*.ts"],
];
const statuses = formatters.map((args) => spawnSync(process.execPath, args, { cwd, stdio: "inherit" }).status);
process.exit(statuses.every((status) => status === 0) ? 0 : 1);
