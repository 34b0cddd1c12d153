// Turns src/ and cli/ into the JavaScript and type declarations of the npm package, under dist/.
// The only file that knows which tool does that.
import { chmodSync, cpSync, existsSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { inRoot, run, writeInRoot } from "./files.ts";

const SOURCES = ["src", "cli"];
const COMMAND = "dist/cli/main.js";

/** The source of the command, and of each module that package.json exports. */
function entryPoints(): Record<string, string> {
  const { exports } = JSON.parse(readFileSync(inRoot("package.json"), "utf8"));
  const sources: Record<string, string> = { "./cli": "./cli/main.ts" };
  for (const [name, target] of Object.entries<string | { default: string }>(exports)) {
    if (typeof target !== "string") sources[name] = target.default.replace("./dist/", "./").replace(/\.js$/, ".ts");
  }
  return sources;
}

/** `deno pack` leaves out what git ignores and wants a scoped name, so it works on a copy. */
function stage(folder: string): void {
  for (const path of [...SOURCES, "package.json"]) cpSync(inRoot(path), join(folder, path), { recursive: true });
  symlinkSync(inRoot("node_modules"), join(folder, "node_modules"), "junction");
  const config = {
    name: "@rdmamon/rdmamon",
    version: "0.0.0",
    exports: entryPoints(),
    nodeModulesDir: "manual",
    lock: false,
  };
  writeFileSync(join(folder, "deno.json"), JSON.stringify(config));
}

/** One export whose type must be inferred makes `deno pack` leave out every declaration, with only a warning. */
function requireDeclarations(packed: string): void {
  const missing = Object.values(entryPoints()).filter((path) => !existsSync(join(packed, path.replace(/ts$/, "d.ts"))));
  if (missing.length === 0) return;
  throw new Error(
    `There are no type declarations for ${missing.join(", ")}. Annotate every export that they reach. ` +
      "`deno lint --rules-include=no-slow-types` lists them, once deno.json has a name and these exports.",
  );
}

export function build(): void {
  const folder = mkdtempSync(join(tmpdir(), "rdmamon-pack-"));
  try {
    stage(folder);
    run(Deno.execPath(), ["pack", "--no-source-maps", "--allow-dirty", "--output", "pack.tgz"], folder);
    run("tar", ["-xzf", "pack.tgz"], folder);
    requireDeclarations(join(folder, "package"));
    // Sources that no entry point imports, such as the viewer's, come through untranslated.
    const filter = (path: string): boolean => !/(?<!\.d)\.ts$|[\\/]src[\\/]ui[\\/]viewer$/.test(path);
    for (const path of SOURCES) {
      rmSync(inRoot(`dist/${path}`), { recursive: true, force: true });
      cpSync(join(folder, "package", path), inRoot(`dist/${path}`), { recursive: true, filter });
    }
  } finally {
    rmSync(folder, { recursive: true });
  }
  cpSync(inRoot("samples"), inRoot("dist/samples"), { recursive: true });
  writeInRoot(COMMAND, `#!/usr/bin/env node\n${readFileSync(inRoot(COMMAND), "utf8")}`);
  chmodSync(inRoot(COMMAND), 0o755);
}
