// The licences of what goes into a bundle, which ask for their notices to go along.
import { readdirSync, readFileSync } from "node:fs";
import { inRoot } from "./files.ts";

const PACKAGE_IN_PATH = /node_modules\/((?:@[^/]+\/)?[^/]+)/;

/** The npm packages that these files belong to. */
export function packagesOf(paths: readonly string[]): string[] {
  const names = paths.flatMap((path) => PACKAGE_IN_PATH.exec(path)?.[1] ?? []);
  return [...new Set(names)].sort();
}

function licenceIn(folder: string): string {
  const file = readdirSync(inRoot(folder)).find((name) => /^licen[cs]e/i.test(name));
  if (!file) throw new Error(`${folder} has no licence file to ship.`);
  return readFileSync(inRoot(`${folder}/${file}`), "utf8").trim();
}

/** Our own licence, and then each package's. */
export function licenceNotices(packages: readonly string[]): string {
  const notices = packages.map((name) => `${name}\n\n${licenceIn(`node_modules/${name}`)}`);
  return [`rdmamon\n\n${licenceIn(".")}`, ...notices].join("\n\n");
}
