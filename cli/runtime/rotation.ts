// A recording in several files: NAME.pcapng is the newest, NAME.1.pcapng the one before, and so on.
import { existsSync, renameSync } from "node:fs";
import type { Io } from "../io.ts";
import { type CaptureFile, createCaptureFile } from "./capture-file.ts";
import { errorCode, fileError } from "./files.ts";

function olderName(path: string, age: number): string {
  return age === 0 ? path : path.replace(/(\.(pcapng|pcap))?$/i, `.${age}$1`);
}

export class RotatingFile implements CaptureFile {
  readonly #io: Io;
  readonly #path: string;
  readonly #overwrite: boolean;
  readonly #mostFiles: number;
  #current: CaptureFile | undefined;
  #files = 1;

  constructor(io: Io, path: string, overwrite: boolean, mostFiles: number) {
    this.#io = io;
    this.#path = path;
    this.#overwrite = overwrite;
    this.#mostFiles = mostFiles;
    if (mostFiles > 1) this.#checkFree(olderName(path, 1));
    this.#current = createCaptureFile(io, path, overwrite);
  }

  #checkFree(path: string): void {
    if (!this.#overwrite && existsSync(path)) throw fileError(`create ${path}`, { code: "EEXIST" });
  }

  write(blocks: Uint8Array): void {
    this.#current?.write(blocks);
  }

  size(): number {
    return this.#current?.size() ?? 0;
  }

  /** Starts a new file. With as many as may be kept, the oldest goes. */
  rotate(): void {
    if (this.#files < this.#mostFiles) this.#checkFree(olderName(this.#path, this.#files++));
    this.close();
    for (let age = this.#files - 1; age > 0; age--) {
      const older = olderName(this.#path, age - 1);
      try {
        renameSync(older, olderName(this.#path, age));
      } catch (error) {
        // Someone has taken it away to look at.
        if (errorCode(error) !== "ENOENT") throw fileError(`rename ${older}`, error);
      }
    }
    this.#current = createCaptureFile(this.#io, this.#path, false);
  }

  close(): void {
    this.#current?.close();
    this.#current = undefined;
  }
}
