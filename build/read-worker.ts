// Bundles the worker that reads sysfs into a string, which starts the same from a checkout, the package or one bundle.
import * as esbuild from "esbuild";
import { inRoot, writeGenerated } from "./files.ts";

export async function build(): Promise<void> {
  try {
    const { outputFiles } = await esbuild.build({
      absWorkingDir: inRoot("."),
      entryPoints: ["src/sources/linux/read-worker-main.ts"],
      bundle: true,
      format: "esm",
      platform: "node",
      target: "es2023",
      write: false,
    });
    writeGenerated(
      "src/sources/linux/generated/read-worker-source.ts",
      `export const READ_WORKER_SOURCE: string = ${JSON.stringify(outputFiles[0].text)};\n`,
    );
  } finally {
    await esbuild.stop();
  }
}
