// A recording in several files: NAME.pcapng is the newest, NAME.1.pcapng the one before, and so on.
import { Buffer } from "node:buffer";
import { closeSync, existsSync, openSync, readSync, renameSync, statSync } from "node:fs";
import { constants, gunzipSync } from "node:zlib";
import { RdmamonError } from "../../base/errors.ts";
import { isGzip } from "../../capture/formats.ts";
import type { CaptureFile } from "./capture-file.ts";
import { openCaptureOutput } from "./capture-output.ts";
import { errorCode, fileError } from "./file-error.ts";
import { findWriter } from "./file-writer.ts";

/** A recording's first note lies within this many bytes. */
const HEAD_BYTES = 1024;
const FIRST_NOTE = /\{"rdmamon":\d+,"host":/;

function nameAtAge(path: string, age: number): string {
  return age === 0 ? path : path.replace(/((\.pcapng|\.pcap)?(\.gz)?)$/i, `.${age}$1`);
}

function readHead(path: string): Buffer {
  const descriptor = openSync(path, "r");
  try {
    const head = Buffer.alloc(HEAD_BYTES);
    const bytes = head.subarray(0, readSync(descriptor, head));
    return isGzip(bytes) ? gunzipSync(bytes, { finishFlush: constants.Z_SYNC_FLUSH }) : bytes;
  } finally {
    closeSync(descriptor);
  }
}

/** A power cut can leave the newest file empty or full of zeros, which must not stop the next start. */
function isRecording(path: string): boolean {
  try {
    const head = readHead(path);
    return head.every((byte) => byte === 0) || FIRST_NOTE.test(head.toString("latin1"));
  } catch {
    // What cannot be read is not known to be a recording, and so is left alone.
    return false;
  }
}

/** If `path` holds an earlier run's recording, the rotation carries on from it. */
export class RotatingFile implements CaptureFile {
  readonly #path: string;
  readonly #overwrite: boolean;
  readonly #maxFiles: number;
  #current: CaptureFile | undefined;

  constructor(path: string, overwrite: boolean, maxFiles: number) {
    this.#path = path;
    this.#overwrite = overwrite;
    this.#maxFiles = maxFiles;
    if (existsSync(path) && !statSync(path).isFile()) {
      throw new RdmamonError("invalid", "--max-size starts new files, so it needs the name of a plain file.");
    }
    const writer = existsSync(path) ? findWriter(path) : undefined;
    if (writer) {
      throw new RdmamonError("io", `Cannot record to ${path}: process ${writer} is still writing it. Stop that first.`);
    }
    const occupiedAges = this.#occupiedAges();
    if (isRecording(path) && statSync(path).size > 0) this.#shift(occupiedAges);
    this.#current = openCaptureOutput({ path, overwrite: overwrite || isRecording(path) });
  }

  write(blocks: Uint8Array, canWait?: boolean): void {
    this.#current?.write(blocks, canWait);
  }

  size(): number {
    return this.#current?.size() ?? 0;
  }

  /** Starts a new file. With as many as may be kept, the oldest goes. */
  rotate(): void {
    const occupiedAges = this.#occupiedAges();
    this.close();
    this.#shift(occupiedAges);
    this.#current = openCaptureOutput({ path: this.#path, overwrite: false });
  }

  close(): void {
    const current = this.#current;
    this.#current = undefined;
    current?.close();
  }

  /** How many older files there are before the first gap. Throws if one is not a recording and may not be replaced. */
  #occupiedAges(): number {
    let age = 1;
    for (; age < this.#maxFiles && existsSync(nameAtAge(this.#path, age)); age++) {
      const name = nameAtAge(this.#path, age);
      if (!this.#overwrite && !isRecording(name)) throw fileError(`create ${name}`, { code: "EEXIST" });
    }
    return age - 1;
  }

  /** Goes from the oldest to the newest, so that the files are in order wherever it is cut short. */
  #shift(occupiedAges: number): void {
    for (let age = Math.min(occupiedAges, this.#maxFiles - 2); age >= 0; age--) {
      const name = nameAtAge(this.#path, age);
      try {
        renameSync(name, nameAtAge(this.#path, age + 1));
      } catch (error) {
        // Someone has taken it away to look at.
        if (errorCode(error) !== "ENOENT") throw fileError(`rename ${name}`, error);
      }
    }
  }
}
