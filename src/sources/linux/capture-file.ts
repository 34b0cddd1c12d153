// The file that a capture is written to.
import { closeSync, fchmodSync, fstatSync, ftruncateSync, openSync, statSync, writeSync } from "node:fs";
import { fileError } from "./file-error.ts";

/** A capture can hold memory keys. */
const OWNER_ONLY = 0o600;

export interface CaptureFile {
  /**
   * Leaves a file as it was if they do not all fit, so that it still ends with a whole block. With `canWait`, more
   * follows soon, and a compressed file may hold them back until then.
   */
  write(blocks: Uint8Array, canWait?: boolean): void;
  size(): number;
  close(): void;
  /** Only for a pipe, whose `write` queues: waits until the reader has taken it all, or `stop` aborts. */
  drain?(stop: AbortSignal): Promise<void>;
}

/** Creates or empties a file that only its owner can read, and returns its descriptor. */
export function createPrivateFile(path: string, overwrite: boolean): number {
  try {
    // Writing to a named pipe or a device replaces nothing.
    const old = statSync(path, { throwIfNoEntry: false });
    const isStream = old?.isFIFO() || old?.isCharacterDevice();
    const descriptor = openSync(path, isStream ? "w" : old && overwrite ? "r+" : overwrite ? "w" : "wx", OWNER_ONLY);
    if (isStream || !overwrite) return descriptor;
    try {
      fchmodSync(descriptor, OWNER_ONLY);
      ftruncateSync(descriptor, 0);
    } catch (error) {
      closeSync(descriptor);
      throw error;
    }
    return descriptor;
  } catch (error) {
    throw fileError(`create ${path}`, error);
  }
}

/** Each write blocks until it is done, also on a named pipe. */
export function createPlainFile(path: string, overwrite: boolean): CaptureFile {
  const descriptor = createPrivateFile(path, overwrite);
  let size = 0;
  return {
    write(blocks): void {
      try {
        let written = 0;
        while (written < blocks.length) written += writeSync(descriptor, blocks, written);
        size += blocks.length;
      } catch (error) {
        if (fstatSync(descriptor).isFile()) ftruncateSync(descriptor, size);
        throw fileError(`write ${path}`, error);
      }
    },
    size: () => size,
    close: () => closeSync(descriptor),
  };
}
