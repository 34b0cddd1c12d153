// Runs strace with its log going through a named pipe: it shows all of a program's sockets, and must not reach a disk.
import { spawn, spawnSync } from "node:child_process";
import { closeSync, mkdtempSync, openSync, read, rmSync } from "node:fs";
import { constants, tmpdir } from "node:os";
import type { Chunks } from "../../capture/chunks.ts";
import { straceToPcapng, TRACED_CALLS } from "../../capture/strace.ts";
import { RdmamonError } from "../../base/errors.ts";
import { type CaptureTarget, openCaptureOutput } from "./capture-output.ts";
import { keepingIgnoredSignals } from "./child-signals.ts";
import { fileError } from "./file-error.ts";
import { inheritedIgnoredSignals } from "./own-signals.ts";

const PIPE_BYTES = 64 * 1024;
const OPTIONS = [
  ...["-f", "-qq", "-ttt", "-T", "-yy", "-e", "signal=none"],
  ...["-e", `trace=${TRACED_CALLS}`, "-e", "read=all", "-e", "write=all"],
];

/** What to trace: a running process, or a command that is started for it. */
export type Traced = { pid: number } | { command: readonly string[] };

export interface TraceResult {
  datagrams: number;
  /** The command's exit code as a shell gives it, or 0 for a running process. */
  code: number;
}

interface Strace {
  log: Chunks;
  /** Waits for the end, and returns the exit code as a shell gives it. */
  finish(): Promise<number>;
}

function checkStrace(): void {
  if (spawnSync("strace", ["-V"], { stdio: "ignore" }).status === 0) return;
  throw new RdmamonError("unavailable", "`trace` runs strace, which is not on the PATH. Install the strace package.");
}

function makePipe(): { folder: string; path: string } {
  try {
    const folder = mkdtempSync(`${tmpdir()}/rdmamon-`);
    const path = `${folder}/log`;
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

/** With `sparesOutput`, the command's standard output goes to standard error. */
function startStrace(traced: Traced, sparesOutput: boolean, stop: AbortSignal): Strace {
  const { folder, path } = makePipe();
  // While this end is open the pipe has a writer, so reading waits for strace, and ends even if it never starts.
  const keeper = openSync(path, "r+");
  const reader = openSync(path, "r");
  // strace heeds a hang-up even under nohup, and passes it on. There it must either be deaf to signals, with the
  // command as our own child (-D), or, where it only attaches, be in a session of its own.
  const ignoresHangUp = inheritedIgnoredSignals().includes("SIGHUP");
  const isDeaf = ignoresHangUp && "command" in traced;
  const signalOptions = isDeaf ? ["-D", "-I", "3"] : ["-I", "2"];
  const target = "pid" in traced ? ["-p", `${traced.pid}`] : ["--", ...traced.command];
  const [program, ...args] = keepingIgnoredSignals(["strace", ...OPTIONS, ...signalOptions, "-o", path, ...target]);
  const child = spawn(program, args, {
    stdio: ["inherit", sparesOutput ? 2 : "inherit", "inherit"],
    detached: ignoresHangUp && "pid" in traced,
  });
  const interrupt = (): boolean => child.kill(isDeaf ? "SIGTERM" : "SIGINT");
  stop.addEventListener("abort", interrupt);
  const exit = new Promise<number>((resolve) => {
    child.on("error", () => resolve(1));
    child.on("exit", (code, signal) => resolve(code ?? 128 + constants.signals[signal!]));
  }).finally(() => closeSync(keeper));
  return {
    log: readPipe(reader),
    async finish(): Promise<number> {
      // After a failure here, a traced process is let go, and a command runs to its end.
      if ("pid" in traced && child.exitCode === null) interrupt();
      for await (const _ of readPipe(reader));
      stop.removeEventListener("abort", interrupt);
      closeSync(reader);
      rmSync(folder, { recursive: true, force: true });
      return exit;
    },
  };
}

/** Captures a program's RDMA netlink traffic until it ends or `stop` aborts. */
export async function trace(traced: Traced, target: CaptureTarget, stop: AbortSignal): Promise<TraceResult> {
  checkStrace();
  const file = openCaptureOutput(target);
  let datagrams = 0;
  let code: number;
  const counted = (count: number): number => datagrams = count;
  try {
    const strace = startStrace(traced, "stream" in target, stop);
    try {
      for await (const blocks of straceToPcapng(strace.log, { counted })) {
        file.write(blocks);
        if (!stop.aborted) await file.drain?.(stop);
      }
    } finally {
      code = await strace.finish();
    }
    await file.drain?.(stop);
  } finally {
    file.close();
  }
  if ("command" in traced) return { datagrams, code };
  if (code === 0 || stop.aborted) return { datagrams, code: 0 };
  throw new RdmamonError(
    "unavailable",
    `Cannot trace process ${traced.pid}. Check that it is running and has no other tracer; ` +
      "attaching needs CAP_SYS_PTRACE.",
  );
}
