// `npm run release`: writes an archive, a .deb and an .rpm for each architecture into dist/release/.
import { mkdirSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { inRoot } from "../files.ts";
import { bundleCli } from "./bundle.ts";
import { ARCHITECTURES, denoBinary, leastGlibc } from "./deno-binary.ts";
import { packArchive, packDeb, packRpm } from "./packages.ts";
import { layOutTree } from "./tree.ts";

const output = inRoot("dist/release");
rmSync(output, { recursive: true, force: true });
mkdirSync(output);

const bundle = await bundleCli();
for (const architecture of ARCHITECTURES) {
  const deno = denoBinary(architecture);
  const glibc = leastGlibc(deno);
  const requirements = `rdmamon needs Linux on ${architecture.rpm}, /bin/sh, libgcc_s, and glibc ${glibc} or later.`;
  const stage = mkdtempSync(join(tmpdir(), "rdmamon-release-"));
  try {
    layOutTree(join(stage, "root/usr"), bundle, deno, requirements);
    for (const pack of [packArchive, packDeb, packRpm]) pack({ architecture, glibc, stage, output });
  } finally {
    rmSync(stage, { recursive: true });
  }
  console.log(requirements);
}
for (const name of readdirSync(output).sort()) console.log(`dist/release/${name}`);
