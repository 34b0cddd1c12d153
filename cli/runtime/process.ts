// The `Io` of the real process.
import { ClosedPipe, type Io, type Output } from "../io.ts";
import { errorCode, fileError, readStandardInput } from "./files.ts";
import { runtime } from "./runtime.ts";

function writeAll(descriptor: 1 | 2, bytes: Uint8Array): void {
  try {
    for (let written = 0; written < bytes.length;) {
      const size = runtime.write(descriptor, bytes.subarray(written));
      if (size === 0) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 2);
      written += size;
    }
  } catch (error) {
    throw errorCode(error) === "EPIPE" ? new ClosedPipe() : fileError("write the output", error);
  }
}

function output(descriptor: 1 | 2): Output {
  const encoder = new TextEncoder();
  return {
    write: (data) => writeAll(descriptor, typeof data === "string" ? encoder.encode(data) : data),
    isTerminal: () => runtime.isTerminal(descriptor),
  };
}

let interruption: AbortController | undefined;

function watchSignals(): AbortController {
  const controller = new AbortController();
  // The handlers stay, since `deno task` delivers each Ctrl-C twice.
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"] as const) runtime.onSignal(signal, () => controller.abort());
  return controller;
}

export const processIo: Io = {
  stdout: output(1),
  stderr: output(2),
  stdin: readStandardInput,
  env: runtime.env,
  interruption: () => (interruption ??= watchSignals()).signal,
};
