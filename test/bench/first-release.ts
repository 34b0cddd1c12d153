// The first release, built from this repository's history, for benchmarks to race against.
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { BENCH_FOLDER } from "./captures.ts";

const COMMIT = "255659c";
const ROOT = fileURLToPath(new URL("../../", import.meta.url));

/** The command that runs it. It is built once, with this checkout's tools. */
export function firstRelease() {
  const folder = join(BENCH_FOLDER, COMMIT), mark = join(folder, "built");
  if (!existsSync(mark)) {
    rmSync(folder, { recursive: true, force: true });
    mkdirSync(folder, { recursive: true });
    const archive = execFileSync("git", ["archive", COMMIT], { cwd: ROOT, maxBuffer: 2 ** 30 });
    execFileSync("tar", ["-x"], { cwd: folder, input: archive });
    symlinkSync(join(ROOT, "node_modules"), join(folder, "node_modules"));
    execFileSync("npm", ["run", "-s", "build"], { cwd: folder, stdio: "pipe" });
    writeFileSync(mark, "");
  }
  return [Deno.execPath(), "run", "-A", join(folder, "cli/main.ts")];
}
