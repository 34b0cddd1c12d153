// Lays out a release as under /usr. The archive and both packages hold this same tree.
import { chmodSync, cpSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { gzipSync } from "node:zlib";
import { SCRIPTS } from "../../cli/completion/scripts.ts";
import { inRoot, run } from "../files.ts";
import { licenceNotices, packagesOf } from "../licences.ts";
import { manPage } from "../man.ts";
import type { Bundle } from "./bundle.ts";

/** Each installed path, and the path in the checkout that it is a copy of. */
const COPIES: Readonly<Record<string, string>> = {
  "bin/rdmamon": "packaging/rdmamon",
  "lib/systemd/system": "packaging/systemd",
  "share/rdmamon/viewer.html": "dist/viewer.html",
  "share/rdmamon/samples": "samples",
  "share/rdmamon/examples": "examples",
  "share/rdmamon/docs": "docs",
  "share/rdmamon/README.md": "README.md",
  "share/rdmamon/LICENSE": "LICENSE",
};

/** The viewer carries the notices of its own libraries. */
function generatedFiles(bundle: Bundle, requirements: string): Record<string, string | Uint8Array> {
  return {
    "lib/rdmamon/start.js": bundle.loader,
    "lib/rdmamon/rdmamon.bundle": bundle.bytes,
    "share/man/man1/rdmamon.1.gz": gzipSync(manPage()),
    "share/bash-completion/completions/rdmamon": SCRIPTS.bash,
    "share/zsh/site-functions/_rdmamon": SCRIPTS.zsh,
    "share/fish/vendor_completions.d/rdmamon.fish": SCRIPTS.fish,
    "share/doc/rdmamon/copyright": `${licenceNotices(["deno", ...packagesOf(bundle.inputs)])}\n`,
    "share/doc/rdmamon/REQUIREMENTS": `${requirements}\n`,
  };
}

export function layOutTree(prefix: string, bundle: Bundle, deno: string, requirements: string): void {
  for (const [path, source] of Object.entries(COPIES)) cpSync(inRoot(source), join(prefix, path), { recursive: true });
  for (const [path, contents] of Object.entries(generatedFiles(bundle, requirements))) {
    mkdirSync(dirname(join(prefix, path)), { recursive: true });
    writeFileSync(join(prefix, path), contents);
  }
  cpSync(deno, join(prefix, "lib/rdmamon/deno"));
  chmodSync(join(prefix, "lib/rdmamon/deno"), 0o755);
  // Any user can run it, whatever the builder's umask was.
  run("chmod", ["-R", "u=rwX,go=rX", "."], prefix);
}
