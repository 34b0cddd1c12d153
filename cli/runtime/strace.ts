// Runs strace with its log going through a named pipe: it shows all of a program's sockets, and must not reach a disk.
import { spawn, spawnSync } from "node:child_process";
import { closeSync, mkdtempSync, openSync, read, rmSync } from "node:fs";
import { constants, tmpdir } from "node:os";
import type { Chunks } from "../../src/capture/chunks.ts";
import { TRACED_CALLS } from "../../src/capture/strace.ts";
import { RdmamonError } from "../../src/base/errors.ts";
import { fileError } from "./files.ts";

const PIPE_BYTES = 64 * 1024;
const OPTIONS = [
  ...["-f", "-qq", "-ttt", "-T", "-yy", "-I", "2", "-e", "signal=none"],
  ...["-e", `trace=${TRACED_CALLS}`, "-e", "read=all", "-e", "write=all"],
];

export interface Strace {
  log: Chunks;
  /** Waits for the end, and returns the exit code as a shell gives it. */
  finish(): Promise<number>;
}

export function checkStrace(): void {
  if (spawnSync("strace", ["-V"], { stdio: "ignore" }).status === 0) return;
  throw new RdmamonError("unavailable", "`trace` runs strace, which is not on the PATH. Install the strace package.");
}

function makePipe(): { folder: string; path: string } {
  try {
    const folder = mkdtempSync(`${tmpdir()}/rdmamon-`), path = `${folder}/log`;
    if (spawnSync("mkfifo", [path]).status === 0) return { folder, path };
    rmSync(folder, { recursive: true });
    throw new Error("mkfifo failed. Set TMPDIR to another folder");
  } catch (error) {
    throw fileError(`make a pipe in ${tmpdir()}`, error);
  }
}

async function* readPipe(descriptor: number): AsyncGenerator<Uint8Array> {
  const buffer = new Uint8Array(PIPE_BYTES);
  for (;;) {
    const size = await new Promise<number>((resolve, reject) =>
      read(descriptor, buffer, 0, buffer.length, null, (error, size) => error ? reject(error) : resolve(size ?? 0))
    );
    if (size === 0) return;
    yield buffer.subarray(0, size);
  }
}

/** `target` is `-p PID` or `-- COMMAND…`. With `sparesOutput`, the command's standard output goes to standard error. */
export function startStrace(target: string[], sparesOutput: boolean, stop: AbortSignal): Strace {
  const { folder, path } = makePipe();
  // While this end is open the pipe has a writer, so reading waits for strace, and ends even if it never starts.
  const keeper = openSync(path, "r+"), reader = openSync(path, "r");
  const child = spawn("strace", [...OPTIONS, "-o", path, ...target], {
    stdio: ["inherit", sparesOutput ? 2 : "inherit", "inherit"],
  });
  const interrupt = (): boolean => child.kill("SIGINT");
  stop.addEventListener("abort", interrupt);
  const exit = new Promise<number>((resolve) => {
    child.on("error", () => resolve(1));
    child.on("exit", (code, signal) => resolve(code ?? 128 + constants.signals[signal!]));
  }).finally(() => closeSync(keeper));
  return {
    log: readPipe(reader),
    async finish() {
      // After a failure here, a traced process is let go, and a command runs to its end.
      if (target[0] === "-p" && child.exitCode === null) interrupt();
      for await (const _ of readPipe(reader));
      stop.removeEventListener("abort", interrupt);
      closeSync(reader);
      rmSync(folder, { recursive: true, force: true });
      return exit;
    },
  };
}
