// A capture that is compressed as it is written, and is a whole gzip file after every write to the disk.
import { closeSync, ftruncateSync, writeSync } from "node:fs";
import { concat } from "../../capture/chunks.ts";
import { GrowingGzip } from "../../capture/growing-gzip.ts";
import { type CaptureFile, createPrivateFile } from "./capture-file.ts";
import { fileError } from "./file-error.ts";

/** Compressing each reading alone would save little. This bounds what `kill -9` can lose in a slow sample. */
const MAX_PENDING_MS = 250;

/** Each piece of the stream is written together with an ending, and over the ending of the piece before. */
export class GzipFile implements CaptureFile {
  readonly #path: string;
  readonly #descriptor: number;
  readonly #gzip = new GrowingGzip();
  readonly #pending: Uint8Array[] = [];
  #timer: ReturnType<typeof setTimeout> | undefined;
  /** Where the ending starts. */
  #streamSize = 0;
  #ending: Uint8Array = new Uint8Array();
  #failure: Error | undefined;

  constructor(path: string, overwrite: boolean) {
    this.#path = path;
    this.#descriptor = createPrivateFile(path, overwrite);
  }

  write(blocks: Uint8Array, canWait: boolean = false): void {
    this.#pending.push(blocks.slice());
    if (canWait) this.#timer ??= setTimeout(() => this.#commit(), MAX_PENDING_MS);
    else this.#commit();
    if (this.#failure) throw this.#failure;
  }

  size(): number {
    return this.#streamSize + this.#ending.length;
  }

  close(): void {
    const earlierFailure = this.#failure;
    this.#commit();
    closeSync(this.#descriptor);
    if (this.#failure && !earlierFailure) throw this.#failure;
  }

  #commit(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    const blocks = concat(this.#pending.splice(0));
    if (blocks.length === 0 || this.#failure) return;
    const { piece, ending } = this.#gzip.add(blocks);
    try {
      this.#writeAtEnd(concat([piece, ending]));
      this.#streamSize += piece.length;
      this.#ending = ending;
    } catch (error) {
      this.#failure = fileError(`write ${this.#path}`, error);
      this.#restoreEnding();
    }
  }

  #writeAtEnd(bytes: Uint8Array): void {
    let written = 0;
    while (written < bytes.length) {
      written += writeSync(this.#descriptor, bytes, written, bytes.length - written, this.#streamSize + written);
    }
  }

  #restoreEnding(): void {
    try {
      ftruncateSync(this.#descriptor, this.size());
      this.#writeAtEnd(this.#ending);
    } catch {
      // The first failure is the one to report. A reader still gets everything before the missing ending.
    }
  }
}
