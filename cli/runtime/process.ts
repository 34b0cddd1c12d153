// The `Io` of the real process.
import { inheritedIgnoredSignals, noteIgnoredSignals } from "../../src/sources/linux/own-signals.ts";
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
    descriptor,
  };
}

/** Remarks have nowhere else to go, and a log that is closed or full must not fail the work that it is about. */
function droppingFailures(stream: Output): Output {
  return {
    ...stream,
    write(data): void {
      try {
        stream.write(data);
      } catch {
        // The exit code still tells how the command went.
      }
    },
  };
}

noteIgnoredSignals(() => runtime.isTerminal(1) || runtime.isTerminal(2));
const ignoresHangUp = inheritedIgnoredSignals().includes("SIGHUP");
// Without a listener, the runtime's own handler would end any command on a hang-up.
if (ignoresHangUp) runtime.onSignal("SIGHUP", () => {});

let interruption: AbortController | undefined;

function watchSignals(): AbortController {
  const controller = new AbortController();
  const abort = (): void => controller.abort();
  // The handlers stay, since `deno task` delivers each Ctrl-C twice.
  runtime.onSignal("SIGINT", abort);
  runtime.onSignal("SIGTERM", abort);
  if (!ignoresHangUp) runtime.onSignal("SIGHUP", abort);
  return controller;
}

export const processIo: Io = {
  stdout: output(1),
  stderr: droppingFailures(output(2)),
  stdin: readStandardInput,
  env: runtime.env,
  interruption: () => (interruption ??= watchSignals()).signal,
};
