// Bundles the CLI and its libraries into one file of CommonJS chunks, which packaging/start.js loads.
// With no cache, Deno and V8 would parse all of one large module at each start. A command reads only its chunks.
import { Buffer } from "node:buffer";
import { readFileSync } from "node:fs";
import { basename, relative } from "node:path";
import * as esbuild from "esbuild";
import { inRoot } from "../files.ts";

/** As cli/main.ts, without the top-level `await` that CommonJS lacks. */
const MAIN = `
import { runCli } from "./run.ts";
import { processIo } from "./runtime/process.ts";
import { runtime } from "./runtime/runtime.ts";
runCli(runtime.args, processIo).then(runtime.exit);`;

/**
 * packaging/start.js gives each chunk two globals. `ASSETS` is the URL of the installed folder that stands for the
 * checkout's root, with the samples and the viewer. `readPart` returns the bytes of a part of the bundle.
 */
const REPLACED_MODULES: Readonly<Record<string, string>> = {
  "cli/main.ts": MAIN,
  "src/protocol/core/wasm-bytes.ts": `export const wasmBytes = () => readPart("rdmamon.wasm");`,
  "src/ui/generated/viewer-page.ts":
    `export const VIEWER_PAGE = Deno.readTextFileSync(new URL("viewer.html", ASSETS));`,
};

function installedSource(path: string): string {
  const url = `new URL(${JSON.stringify(path)}, ASSETS).href`;
  const source = REPLACED_MODULES[path] ?? readFileSync(inRoot(path), "utf8");
  // A release always runs under Deno, so the code for Node.js falls away, and its top-level `await` with it.
  return source.replaceAll('"Deno" in globalThis', "true").replaceAll("import.meta.url", url);
}

const forRelease: esbuild.Plugin = {
  name: "release",
  setup(build): void {
    build.onLoad({ filter: /\.ts$/ }, ({ path }) => ({
      contents: installedSource(relative(inRoot("."), path)),
      loader: "ts",
    }));
  },
};

export interface Bundle {
  /**
   * The index's size in four big-endian bytes, the index, and the parts: the chunks and the core.
   * The index is JSON with each part's start, counted from the first part, and size.
   */
  bytes: Uint8Array;
  /** packaging/start.js as it is installed. */
  loader: string;
  /** The paths of the files that went into it. */
  inputs: string[];
}

type Part = [name: string, bytes: Buffer];

/** esbuild starts each chunk with these two helpers. V8 would compile them anew for each, so start.js has them once. */
const EXPORT_HELPERS = /^var __export = [^]*?^};\n|^var __toCommonJS = .*\n/gm;

async function toCommonJs({ path, text }: esbuild.OutputFile): Promise<Part> {
  const { code } = await esbuild.transform(text, { format: "cjs", supported: { "dynamic-import": false } });
  const minified = await esbuild.transform(code.replace(EXPORT_HELPERS, ""), { format: "cjs", minify: true });
  return [`./${basename(path)}`, Buffer.from(`"use strict";${minified.code}`)];
}

function joinParts(parts: Part[]): Buffer {
  const places: Record<string, [start: number, size: number]> = {};
  let start = 0;
  for (const [name, bytes] of parts) {
    places[name] = [start, bytes.length];
    start += bytes.length;
  }
  const index = Buffer.from(JSON.stringify(places));
  const indexSize = Buffer.alloc(4);
  indexSize.writeUInt32BE(index.length);
  return Buffer.concat([indexSize, index, ...parts.map(([, bytes]) => bytes)]);
}

/** Deno searches a script's comments for directives, and compiling the patterns for that takes 2 ms of each start. */
async function loader(): Promise<string> {
  const source = readFileSync(inRoot("packaging/start.js"), "utf8");
  return (await esbuild.transform(source, { minifyWhitespace: true })).code;
}

export async function bundleCli(): Promise<Bundle> {
  try {
    const { outputFiles, metafile } = await esbuild.build({
      absWorkingDir: inRoot("."),
      entryPoints: ["cli/main.ts"],
      outdir: "bundle",
      bundle: true,
      splitting: true,
      minifySyntax: true,
      format: "esm",
      external: ["node:*"],
      plugins: [forRelease],
      metafile: true,
      write: false,
    });
    const chunks = await Promise.all(outputFiles.map(toCommonJs));
    const core: Part = ["rdmamon.wasm", readFileSync(inRoot("dist/rdmamon.wasm"))];
    return { bytes: joinParts([...chunks, core]), loader: await loader(), inputs: Object.keys(metafile.inputs) };
  } finally {
    await esbuild.stop();
  }
}
