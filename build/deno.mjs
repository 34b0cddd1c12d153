// Runs the Deno from node_modules, installing it first if need be, so that every npm script works on a fresh clone.
import { spawn, spawnSync } from "node:child_process";
import { existsSync, rmSync } from "node:fs";
import process from "node:process";
import { fileURLToPath } from "node:url";

const root = new URL("..", import.meta.url);
const launcher = fileURLToPath(new URL("node_modules/deno/bin.cjs", root));

if (!existsSync(launcher)) {
  const install = "npm ci --include=dev --ignore-scripts --no-audit --no-fund --global=false --dry-run=false";
  const { status } = spawnSync(install, { cwd: root, shell: true, stdio: ["ignore", 2, 2] });
  if (status !== 0) process.exit(status ?? 1);
}
// `deno task` would find this before the real Deno, and run it as JavaScript.
rmSync(new URL("node_modules/.bin/deno", root), { force: true });

// Ctrl-C reaches the child too, which ends in its own time.
process.on("SIGINT", () => {});
spawn(process.execPath, [launcher, ...process.argv.slice(2)], { stdio: "inherit" })
  .on("exit", (code) => process.exit(code ?? 1));
