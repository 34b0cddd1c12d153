// The two commands that the kernel tests compare.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { type Background, type Outcome, output, type ProgramOptions, run, type RunOptions, start } from "./programs.ts";

/** The CLI as an argv, to put behind `unshare`, `setpriv`, `strace` and the like. */
export const RDMAMON = [Deno.execPath(), "run", "-A", join(import.meta.dirname!, "../../../cli/main.ts")];

/** The CLI as a process of its own, which takes seconds to start under emulation. */
export function runRdmamon(args: string[], options?: RunOptions): Outcome {
  return run([...RDMAMON, ...args], options);
}

export function startRdmamon(args: string[], options?: ProgramOptions): Background {
  return start([...RDMAMON, ...args], options);
}

/** What iproute2's `rdma` prints. It must succeed; `run(["rdma", …])` is for when it may not. */
export function rdma(...args: string[]): string {
  return output(["rdma", ...args]);
}

// deno-lint-ignore no-explicit-any
export function rdmaJson(...args: string[]): any {
  return JSON.parse(rdma("-j", ...args));
}

/** How many samples rdmamon has finished writing to this file so far. */
export function samplesIn(path: string): number {
  return existsSync(path) ? Deno.readTextFileSync(path).split('"sample":').length - 1 : 0;
}
