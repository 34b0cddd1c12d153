// Writes a capture to a pipe without blocking, so that signals are heard while its reader is absent or slow.
import { closeSync, constants, openSync, writeSync } from "node:fs";
import type { CaptureFile } from "./capture-file.ts";
import { sleep } from "../../base/sleep.ts";
import { errorCode, fileError } from "./file-error.ts";

/** A pipe takes this much whole or not at all. After a partial write, Deno would not say how much went. */
const PIPE_BUF = 4096;
const RETRY_MS = 10;
/** After a signal, a reader that still reads gets the rest, so that its capture ends with a whole block. */
const STOP_GRACE_MS = 500;

/** Undefined while the pipe has no reader. */
function tryOpen(path: string): number | undefined {
  try {
    return openSync(path, constants.O_WRONLY | constants.O_NONBLOCK);
  } catch (error) {
    if (errorCode(error) !== "ENXIO") throw fileError(`open ${path}`, error);
  }
}

/** Queues what the pipe does not take at once. It is opened as soon as it has a reader. */
export class PipeFile implements CaptureFile {
  readonly #path: string;
  readonly #queue: Uint8Array[] = [];
  #descriptor: number | undefined;
  #size = 0;

  constructor(path: string) {
    this.#path = path;
    this.#descriptor = tryOpen(path);
  }

  get hasReader(): boolean {
    return this.#descriptor !== undefined;
  }

  write(blocks: Uint8Array): void {
    for (let at = 0; at < blocks.length; at += PIPE_BUF) this.#queue.push(blocks.slice(at, at + PIPE_BUF));
    this.#writeQueued();
  }

  async drain(stop: AbortSignal): Promise<void> {
    let graceLeft = STOP_GRACE_MS;
    while (this.#queue.length > 0 && graceLeft > 0) {
      await sleep(RETRY_MS);
      const sizeBefore = this.#size;
      this.#writeQueued();
      if (stop.aborted && this.#size === sizeBefore) graceLeft -= RETRY_MS;
    }
  }

  size(): number {
    return this.#size;
  }

  close(): void {
    if (this.#descriptor !== undefined) closeSync(this.#descriptor);
  }

  #writeQueued(): void {
    this.#descriptor ??= tryOpen(this.#path);
    try {
      while (this.#descriptor !== undefined && this.#queue.length > 0) {
        this.#size += writeSync(this.#descriptor, this.#queue[0]);
        this.#queue.shift();
      }
    } catch (error) {
      if (errorCode(error) !== "EAGAIN") throw fileError(`write ${this.#path}`, error);
    }
  }
}
