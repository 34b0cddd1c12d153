// Packs the checkout and installs it into projects outside it, as a user would.
import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));

let scratch, tarball;

export function scratchFolder(name) {
  if (!scratch) {
    scratch = mkdtempSync(join(tmpdir(), "rdmamon-package-"));
    addEventListener("unload", () => rmSync(scratch, { recursive: true }));
  }
  mkdirSync(join(scratch, name));
  return join(scratch, name);
}

export function attempt(cwd, program, args, options = {}) {
  return spawnSync(program, args, { cwd, encoding: "utf8", timeout: 300_000, maxBuffer: 2 ** 28, ...options });
}

/** Returns the program's output, and throws if it fails. */
export function succeed(cwd, program, args, options) {
  const { status, stdout, stderr, error } = attempt(cwd, program, args, options);
  if (status !== 0) throw new Error(`${program} ${args.join(" ")} failed: ${error ?? ""}${stdout}${stderr}`);
  return stdout;
}

export function packed() {
  if (!tarball) {
    const folder = scratchFolder("tarball");
    tarball = join(
      folder,
      succeed(ROOT, "npm", ["pack", "--silent", "--pack-destination", folder]).trim().split("\n").at(-1),
    );
  }
  return tarball;
}

/** A new project with these packages installed. */
export function projectWith(name, ...packages) {
  const project = scratchFolder(name);
  writeFileSync(join(project, "package.json"), '{ "type": "module", "private": true }');
  succeed(project, "npm", ["install", "--no-audit", "--no-fund", "--prefer-offline", ...packages]);
  return project;
}
