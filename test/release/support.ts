// The files of `npm run release`, which these suites need to have run.
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { ROOT, scratchFolder, succeed } from "../support/package.ts";

const RELEASE = join(ROOT, "dist/release");

/** The path of the release's file whose name ends so. */
export function releaseFile(ending) {
  return join(RELEASE, readdirSync(RELEASE).find((name) => name.endsWith(ending)));
}

const unpackedFolders = new Map();

/** The archive's one folder, unpacked where any user can reach it. */
export function unpacked(architecture = "x64") {
  if (!unpackedFolders.has(architecture)) {
    const folder = scratchFolder(`release ${architecture}`);
    succeed(folder, "chmod", ["755", ".."]);
    succeed(folder, "tar", ["-xzf", releaseFile(`-linux-${architecture}.tar.gz`)]);
    const [top, ...others] = readdirSync(folder);
    if (others.length > 0) throw new Error(`The archive has more than one folder: ${others}`);
    unpackedFolders.set(architecture, join(folder, top));
  }
  return unpackedFolders.get(architecture);
}
