// Bundles the viewer into one page, and embeds that in a module for `rdmamon view`.
import { Buffer } from "node:buffer";
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import * as esbuild from "esbuild";
import { inRoot, writeGenerated, writeInRoot } from "./files.ts";
import { licenceNotices, packagesOf } from "./licences.ts";

/** The files that have gone into the bundles. */
const inputs: string[] = [];

async function bundle(entry: string, constants: Record<string, string> = {}): Promise<string> {
  const { outputFiles, metafile } = await esbuild.build({
    absWorkingDir: inRoot("."),
    entryPoints: [entry],
    bundle: true,
    // A page from file:// can start only a classic worker.
    format: "iife",
    target: "es2023",
    minify: true,
    write: false,
    metafile: true,
    define: Object.fromEntries(Object.entries(constants).map(([name, text]) => [name, JSON.stringify(text)])),
  });
  inputs.push(...Object.keys(metafile.inputs));
  return outputFiles[0].text;
}

function base64Of(path: string): string {
  return Buffer.from(readFileSync(inRoot(path))).toString("base64");
}

function hashOf(text: string): string {
  return `'sha256-${createHash("sha256").update(text).digest("base64")}'`;
}

function policyFor(script: string, style: string): string {
  return [
    "default-src 'none'",
    `script-src ${hashOf(script)} 'wasm-unsafe-eval'`,
    `style-src ${hashOf(style)}`,
    "worker-src blob:",
    "img-src data:",
    "connect-src 'none'",
    "base-uri 'none'",
    "form-action 'none'",
    "require-trusted-types-for 'script'",
    "trusted-types worker",
  ].join("; ");
}

export async function build(): Promise<void> {
  try {
    const script = await bundle("src/ui/viewer/app/page.ts", {
      WORKER_SOURCE: await bundle("src/ui/viewer/app/worker.ts"),
      SAMPLE_BASE64: base64Of("samples/incident.pcapng.gz"),
      SWEEP_BASE64: base64Of("samples/fabric.pcapng.gz"),
    });
    const style = await bundle("src/ui/viewer/styles/main.css");
    const page = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policyFor(script, style)}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="referrer" content="no-referrer">
<title>rdmamon</title>
<link rel="icon" href="data:,">
<style>${style}</style>
<body>
<noscript>The viewer decodes captures in the browser, so it needs JavaScript.</noscript>
<script>${script}</script>
<!--
${licenceNotices(packagesOf(inputs))}
-->
`;
    writeInRoot("dist/viewer.html", page);
    writeGenerated("src/ui/generated/viewer-page.ts", `export const VIEWER_PAGE: string = ${JSON.stringify(page)};\n`);
  } finally {
    await esbuild.stop();
  }
}
