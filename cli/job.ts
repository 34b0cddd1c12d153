import { spawn } from "node:child_process";
import { constants } from "node:os";
import process from "node:process";
import { RdmamonError } from "../src/base/errors.ts";
import { keepingIgnoredSignals } from "../src/sources/linux/child-signals.ts";
import type { Io } from "./io.ts";
import { errorCode } from "./runtime/files.ts";

/** After a child's own `kill`, Deno reports the signal even if the job handles it and exits with a code of its own. */
function passOnSigterm(pid: number | undefined): void {
  try {
    if (pid !== undefined) process.kill(pid, "SIGTERM");
  } catch {
    // The job has just ended, or runs as another user. Either way its exit is still awaited.
  }
}

/** Runs the user's command on this terminal, and gives its exit code as a shell would. */
export function runJob(io: Io, command: readonly string[]): Promise<number> {
  // Ctrl-C and a hang-up reach the job from the terminal; this process outlives them to report.
  io.interruption();
  const [program, ...args] = keepingIgnoredSignals(command);
  return new Promise((resolve, reject) => {
    const job = spawn(program, args, { stdio: "inherit" });
    const terminate = (): void => passOnSigterm(job.pid);
    process.on("SIGTERM", terminate);
    job.on("error", (cause) => {
      process.off("SIGTERM", terminate);
      const why = errorCode(cause) === "ENOENT" ? "there is no such program. Check its name and PATH" : cause.message;
      reject(new RdmamonError("io", `Cannot run "${program}": ${why}.`, { cause }));
    });
    job.on("exit", (code, signal) => {
      process.off("SIGTERM", terminate);
      resolve(code ?? 128 + constants.signals[signal!]);
    });
  });
}
