// What the package promises, as sorted lines under snapshots/. A line that has been released is never removed.
import { readFileSync, writeFileSync } from "node:fs";
import { declarations } from "./declarations.ts";
import { flags } from "./flags.ts";
import { jsonKeys } from "./json-keys.ts";
import { metrics } from "./metrics.ts";

export const SURFACES = { declarations, flags, "json-keys": jsonKeys, metrics };

const pathOf = (name) => new URL(`snapshots/${name}.txt`, import.meta.url);

export function readSnapshot(name) {
  return new Set(readFileSync(pathOf(name), "utf8").split("\n").filter(Boolean));
}

export function writeSnapshot(name, lines) {
  writeFileSync(pathOf(name), [...lines].sort().map((line) => `${line}\n`).join(""));
}
