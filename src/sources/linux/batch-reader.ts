// Reads many files in one trip to a worker. A trip to the thread pool for each file costs more than the read, and far
// more on a busy host.
import { TIMED_OUT, within } from "./clock.ts";
import type { ReadWorker } from "./read-worker.ts";
import type { ReadWorkers } from "./read-workers.ts";

/** Starting the worker costs about as much as reading this many files without it, so a short command never does. */
const FILES_BEFORE_START = 1000;
const BATCH_TIMEOUT_MS = 500;
/** A worker that a device holds up is replaced, but each takes about 8 MB. */
const MAX_STUCK_WORKERS = 4;

/** The texts; "slow" if this very batch held the worker up; or undefined if no worker was free for it. */
export type BatchResult = string[] | "slow" | undefined;

interface Batch {
  texts: Promise<string[]>;
  resolve(result: BatchResult): void;
}

export class BatchReader {
  /** Whether a batch has ever held a worker up. */
  hasMetSlowBatch = false;
  readonly #workers: ReadWorkers;
  #worker: ReadWorker | undefined;
  #isStarting = false;
  #stuckWorkers = 0;
  #filesAsked = 0;
  /** The batches that the worker has not answered yet, oldest first. */
  readonly #sent: Batch[] = [];

  constructor(workers: ReadWorkers) {
    this.#workers = workers;
  }

  read(folder: string, paths: readonly string[]): Promise<BatchResult> {
    this.#filesAsked += paths.length;
    if (!this.#worker) {
      this.#startIfWorthwhile();
      return Promise.resolve(undefined);
    }
    const texts = this.#worker.readBatch(folder, paths);
    // `#collect` reports a failure, through the oldest batch.
    texts.catch(() => {});
    return new Promise((resolve) => {
      this.#sent.push({ texts, resolve });
      if (this.#sent.length === 1) this.#collect();
    });
  }

  async #startIfWorthwhile(): Promise<void> {
    if (this.#isStarting || this.#filesAsked < FILES_BEFORE_START || this.#stuckWorkers >= MAX_STUCK_WORKERS) return;
    this.#isStarting = true;
    this.#worker = await this.#workers.start();
    this.#isStarting = false;
  }

  /** The worker answers in order, so a batch's time starts when the one before it has come back. */
  async #collect(): Promise<void> {
    try {
      while (this.#sent.length > 0) {
        const texts = await within(BATCH_TIMEOUT_MS, this.#sent[0].texts);
        if (texts === TIMED_OUT) return this.#abandonStuckWorker();
        this.#sent.shift()!.resolve(texts);
      }
    } catch (error) {
      this.#workers.reportFailure(error);
      this.#giveUpWorker();
    }
  }

  #abandonStuckWorker(): void {
    const worker = this.#worker!;
    const lastTexts = this.#sent.at(-1)!.texts;
    this.hasMetSlowBatch = true;
    this.#stuckWorkers++;
    this.#sent.shift()!.resolve("slow");
    this.#giveUpWorker();
    const release = (): void => {
      this.#stuckWorkers--;
      worker.close();
    };
    lastTexts.then(release, release);
  }

  #giveUpWorker(): void {
    this.#worker = undefined;
    for (const { resolve } of this.#sent.splice(0)) resolve(undefined);
  }
}
