import { spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";

export const RDMAMON = [Deno.execPath(), "run", "-A", fileURLToPath(new URL("../../cli/main.ts", import.meta.url))];

/** Runs a program to its end, and throws if it fails. Its output is dropped unless `keepOutput`. */
export function execute([program, ...args], keepOutput = false) {
  const stdio = ["ignore", keepOutput ? "pipe" : "ignore", "pipe"];
  const done = spawnSync(program, args, { stdio, maxBuffer: 2 ** 30 });
  if (done.status !== 0) throw new Error(`${program} failed: ${done.error ?? done.stderr}`);
  return done;
}

export function median(values) {
  return values.toSorted((a, b) => a - b)[values.length >> 1];
}

/** The median milliseconds of each job. They take turns, so that a busy moment hurts all alike. */
export async function race(jobs, rounds, warmUps = 1) {
  const times = jobs.map(() => []);
  for (let round = -warmUps; round < rounds; round++) {
    for (const [i, job] of jobs.entries()) {
      const start = performance.now();
      await job();
      if (round >= 0) times[i].push(performance.now() - start);
    }
  }
  return times.map(median);
}

/** A whole process's peak resident memory in MB, from GNU time. */
export function peakMegabytes(command) {
  return Number(execute(["time", "-f", "%M", ...command]).stderr.toString().trim().split("\n").at(-1)) * 1024 / 1e6;
}

/** How much more time and memory the second of two commands takes, and its seconds. */
export async function growthOf(commands) {
  const [short, long] = await race(commands.map((command) => () => execute(command)), 1);
  const [small, large] = commands.map(peakMegabytes);
  return { seconds: long / 1000, time: long / short, memory: large / small };
}

export function atLeast(what, value, unit, least) {
  return { what, value, unit, target: `at least ${least}`, met: value >= least };
}

export function atMost(what, value, unit, most) {
  return { what, value, unit, target: `at most ${most}`, met: value <= most };
}
