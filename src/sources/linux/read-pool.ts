// Shares out the threads that read drivers' files. A read that hangs keeps its thread, and the runtime has few.
import { readBytes } from "./files.ts";
import type { ReadWorkers } from "./read-workers.ts";

const IS_DENO = "Deno" in globalThis;
/** Deno has 32 threads for blocking calls, most of which are left to netlink. Node.js has four. */
const MAIN_THREADS = IS_DENO ? 8 : 3;
/** Each of Deno's workers has such a pool of its own. */
const THREADS_PER_WORKER = IS_DENO ? 30 : 1;
const MAX_WORKERS = 32;
/** A read that takes longer counts as stuck. While files wait, workers are added until half of `MAIN_THREADS` move. */
const STUCK_MS = 100;

interface ThreadGroup {
  free: number;
  read(path: string): Promise<Uint8Array>;
}

/** Undefined if no thread can be had. */
export type StartedRead = { bytes: Promise<Uint8Array> } | undefined;

export class ReadPool {
  readonly #workers: ReadWorkers;
  readonly #timeoutMs: number;
  readonly #groups: ThreadGroup[] = [{ free: MAIN_THREADS, read: readBytes }];
  readonly #waiting: { path: string; resolve(read: StartedRead): void }[] = [];
  readonly #running = new Set<{ startedAt: number }>();
  #isWatching = false;

  /** Waiting reads are given up when every thread has been stuck for `timeoutMs` and no more can be started. */
  constructor(workers: ReadWorkers, timeoutMs: number) {
    this.#workers = workers;
    this.#timeoutMs = timeoutMs;
  }

  /** Resolves when the read begins, so that the time in the queue does not count against the file. */
  start(path: string): Promise<StartedRead> {
    return new Promise((resolve) => {
      this.#waiting.push({ path, resolve });
      this.#dispatch();
      if (this.#waiting.length > 0 && !this.#isWatching) this.#watchQueue();
    });
  }

  #dispatch(): void {
    for (const group of this.#groups) {
      while (group.free > 0 && this.#waiting.length > 0) {
        const { path, resolve } = this.#waiting.shift()!;
        resolve({ bytes: this.#run(group, path) });
      }
    }
  }

  async #run(group: ThreadGroup, path: string): Promise<Uint8Array> {
    const read = { startedAt: performance.now() };
    group.free--;
    this.#running.add(read);
    try {
      return await group.read(path);
    } finally {
      group.free++;
      this.#running.delete(read);
      this.#dispatch();
    }
  }

  /** How many reads began within the last `milliseconds`. */
  #countRecent(milliseconds: number): number {
    const since = performance.now() - milliseconds;
    return [...this.#running].filter(({ startedAt }) => startedAt > since).length;
  }

  async #watchQueue(): Promise<void> {
    this.#isWatching = true;
    while (this.#waiting.length > 0) {
      await new Promise((resolve) => setTimeout(resolve, STUCK_MS));
      if (this.#waiting.length === 0 || this.#countRecent(STUCK_MS) >= MAIN_THREADS / 2) continue;
      if (await this.#addWorker() || this.#countRecent(this.#timeoutMs) > 0) continue;
      for (const { resolve } of this.#waiting.splice(0)) resolve(undefined);
    }
    this.#isWatching = false;
  }

  async #addWorker(): Promise<boolean> {
    const worker = this.#groups.length <= MAX_WORKERS ? await this.#workers.start() : undefined;
    if (!worker) return false;
    this.#groups.push({ free: THREADS_PER_WORKER, read: (path) => worker.readFile(path) });
    this.#dispatch();
    return true;
  }
}
