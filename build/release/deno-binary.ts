// Deno's own build for each architecture, from its npm packages.
import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { inRoot, run } from "../files.ts";

export interface Architecture {
  /** As npm, and the archive's name, spell it. */
  name: string;
  deb: string;
  rpm: string;
}

export const ARCHITECTURES: readonly Architecture[] = [
  { name: "x64", deb: "amd64", rpm: "x86_64" },
  { name: "arm64", deb: "arm64", rpm: "aarch64" },
];

/** The path of the version that the lock file names. npm installs only this machine's, so another is downloaded. */
export function denoBinary({ name }: Architecture): string {
  const npmPackage = `@deno/linux-${name}-glibc`;
  const installed = inRoot(`node_modules/${npmPackage}/deno`);
  if (existsSync(installed)) return installed;

  const lock = JSON.parse(readFileSync(inRoot("package-lock.json"), "utf8"));
  const { version, integrity } = lock.packages[`node_modules/${npmPackage}`];
  const folder = inRoot(`.cache/deno-${version}-${name}`);
  const binary = join(folder, "package/deno");
  if (existsSync(binary)) return binary;

  mkdirSync(folder, { recursive: true });
  const [tarball] = JSON.parse(run("npm", ["pack", "--json", `${npmPackage}@${version}`], folder));
  if (tarball.integrity !== integrity) throw new Error(`${npmPackage} does not have the lock file's checksum.`);
  run("tar", ["-xzf", tarball.filename], folder);
  return binary;
}

/** The newest version of glibc whose symbols the program uses, such as "2.27". */
export function leastGlibc(program: string): string {
  const minors = [...readFileSync(program, "latin1").matchAll(/\0GLIBC_2\.(\d+)/g)].map(([, minor]) => Number(minor));
  return `2.${Math.max(...minors)}`;
}
