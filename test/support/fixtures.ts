import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

export function fixturePath(name) {
  return fileURLToPath(new URL(`../fixtures/${name}`, import.meta.url));
}

export function fixture(name) {
  return new Uint8Array(readFileSync(fixturePath(name)));
}
