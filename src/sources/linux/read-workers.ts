import type { ReadWorker } from "./read-worker.ts";

/** Starts the workers of one source, ends them with it, and remembers why one failed. */
export class ReadWorkers {
  /** After a failure no more workers are started. */
  failure: Error | undefined;
  readonly #source: string | undefined;
  readonly #running: ReadWorker[] = [];
  #isClosed = false;

  /** `source` replaces the worker's code. */
  constructor(source?: string) {
    this.#source = source;
  }

  /** Resolves to undefined after a failure, or after `close`. */
  async start(): Promise<ReadWorker | undefined> {
    if (this.failure || this.#isClosed) return undefined;
    try {
      const { ReadWorker } = await import("./read-worker.ts");
      this.#running.push(await ReadWorker.start(this.#source));
    } catch (error) {
      this.reportFailure(error);
      return undefined;
    }
    if (this.#isClosed) this.close();
    return this.#running.at(-1);
  }

  reportFailure(error: unknown): void {
    if (!this.#isClosed) this.failure ??= error as Error;
  }

  close(): void {
    this.#isClosed = true;
    for (const worker of this.#running.splice(0)) worker.close();
  }
}
