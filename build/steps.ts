// Runs each build step whose inputs changed since it last ran.
import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { inRoot, writeInRoot } from "./files.ts";

interface BuildStep {
  name: string;
  /** Files and folders. What lies in a folder named `generated` is left out. */
  inputs: string[];
  outputs: string[];
  load: () => Promise<{ build: () => Promise<void> | void }>;
}

const STEPS: readonly BuildStep[] = [
  {
    name: "core",
    inputs: ["assembly", "src/protocol/schema", "build/core.ts", "build/generators", "package-lock.json"],
    outputs: ["dist/rdmamon.wasm", "src/protocol/generated/wasm.ts"],
    load: () => import("./core.ts"),
  },
  {
    name: "read worker",
    inputs: [
      "src/sources/linux/read-worker-main.ts",
      "src/sources/linux/read-worker-protocol.ts",
      "build/read-worker.ts",
    ],
    outputs: ["src/sources/linux/generated/read-worker-source.ts"],
    load: () => import("./read-worker.ts"),
  },
  {
    name: "manual page",
    inputs: ["cli/commands/table", "cli/commands/table.ts", "cli/version.ts", "build/man.ts"],
    outputs: ["dist/rdmamon.1"],
    load: () => import("./man.ts"),
  },
  {
    name: "viewer",
    inputs: ["src", "samples", "dist/rdmamon.wasm", "build/viewer.ts", "package-lock.json"],
    outputs: ["dist/viewer.html", "src/ui/generated/viewer-page.ts"],
    load: () => import("./viewer.ts"),
  },
];

function filesUnder(path: string): string[] {
  if (!statSync(inRoot(path)).isDirectory()) return [path];
  return readdirSync(inRoot(path)).filter((name) => name !== "generated").sort().flatMap((name) =>
    filesUnder(`${path}/${name}`)
  );
}

function fingerprint(inputs: string[]): string {
  const hash = createHash("sha256");
  for (const path of inputs.flatMap(filesUnder)) hash.update(`${path}\0`).update(readFileSync(inRoot(path)));
  return hash.digest("hex");
}

export async function buildWhatChanged(): Promise<void> {
  for (const { name, inputs, outputs, load } of STEPS) {
    const stamp = `.cache/built/${name}`, current = fingerprint(inputs);
    const isBuilt = [stamp, ...outputs].every((path) => existsSync(inRoot(path)));
    if (isBuilt && readFileSync(inRoot(stamp), "utf8") === current) continue;
    console.error(`Building the ${name}…`);
    await (await load()).build();
    writeInRoot(stamp, current);
  }
}
