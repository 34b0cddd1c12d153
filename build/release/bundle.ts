// Bundles the CLI and its libraries into one file of CommonJS chunks, which packaging/start.js loads.
// With no cache, Deno and V8 would parse all of one large module at each start. A command now parses only its chunks.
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

/** `ASSETS` is the URL of the installed folder that stands for the checkout's root, with the samples and the viewer. */
const REPLACED_MODULES: Readonly<Record<string, string>> = {
  "cli/main.ts": MAIN,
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
  /** A line of JSON with the byte range of each chunk, counted from the next line, and then the chunks. */
  text: string;
  /** The paths of the files that went into it. */
  inputs: string[];
}

async function joinChunks(files: esbuild.OutputFile[]): Promise<string> {
  const options = { format: "cjs", minify: true, supported: { "dynamic-import": false } } as const;
  const ranges: Record<string, [start: number, end: number]> = {};
  const chunks: string[] = [];
  let size = 0;
  for (const { path, text } of files) {
    const chunk = `"use strict";${(await esbuild.transform(text, options)).code}`;
    const start = size;
    size += Buffer.byteLength(chunk);
    ranges[`./${basename(path)}`] = [start, size];
    chunks.push(chunk);
  }
  return `${JSON.stringify(ranges)}\n${chunks.join("")}`;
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
    return { text: await joinChunks(outputFiles), inputs: Object.keys(metafile.inputs) };
  } finally {
    await esbuild.stop();
  }
}
