// The real process, under Deno or Node.js. Deno's own API is preferred because loading node:process there takes
// longer than decoding a small capture.
import { writeSync } from "node:fs";
import { ClosedPipe, type Io, type Output } from "../io.ts";
import { errorCode, fileError, readDescriptor } from "./files.ts";

const deno = (globalThis as { Deno?: typeof Deno }).Deno;
const node = deno ? undefined : { process: (await import("node:process")).default, tty: await import("node:tty") };

export const commandLine: string[] = deno ? deno.args : node!.process.argv.slice(2);

export function exit(code: number): never {
  return deno ? deno.exit(code) : node!.process.exit(code);
}

function writeAll(descriptor: number, bytes: Uint8Array): void {
  for (let written = 0; written < bytes.length;) {
    try {
      written += writeSync(descriptor, bytes, written);
    } catch (error) {
      if (errorCode(error) === "EPIPE") throw new ClosedPipe();
      if (errorCode(error) !== "EAGAIN") throw fileError("write the output", error);
      // Whoever shares the descriptor has made it non-blocking.
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 2);
    }
  }
}

function output(descriptor: 1 | 2): Output {
  const encoder = new TextEncoder();
  return {
    write: (data) => writeAll(descriptor, typeof data === "string" ? encoder.encode(data) : data),
    isTerminal: () => deno ? (descriptor === 1 ? deno.stdout : deno.stderr).isTerminal() : node!.tty.isatty(descriptor),
  };
}

let interruption: AbortController | undefined;

function watchSignals(): AbortController {
  const controller = new AbortController();
  // The handlers stay, since `deno task` delivers each Ctrl-C twice.
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"] as const) {
    const abort = (): void => controller.abort();
    if (!deno) node!.process.on(signal, abort);
    else if (deno.build.os !== "windows" || signal === "SIGINT") deno.addSignalListener(signal, abort);
  }
  return controller;
}

export const processIo: Io = {
  stdout: output(1),
  stderr: output(2),
  stdin: () => readDescriptor(0, "standard input"),
  env: (name) => deno ? deno.env.get(name) : node!.process.env[name],
  interruption: () => (interruption ??= watchSignals()).signal,
};
