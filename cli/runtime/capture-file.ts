// The file that a capture is written to.
import { closeSync, fchmodSync, fstatSync, ftruncateSync, openSync, statSync, writeSync } from "node:fs";
import { usageError } from "../command.ts";
import type { Io } from "../io.ts";
import { fileError } from "./files.ts";

/** A capture can hold memory keys. */
const OWNER_ONLY = 0o600;

export interface CaptureFile {
  /** Leaves a file as it was if they do not all fit, so that it still ends with a whole block. */
  write(blocks: Uint8Array): void;
  size(): number;
  close(): void;
}

function toStandardOutput({ stdout }: Io): CaptureFile {
  if (stdout.isTerminal()) throw usageError("A capture is not text. Name a file, or send standard output to one.");
  return { write: (blocks) => stdout.write(blocks), size: () => 0, close: () => {} };
}

function open(path: string, overwrite: boolean): number {
  try {
    // Writing to a named pipe or a device replaces nothing.
    const old = statSync(path, { throwIfNoEntry: false }), isStream = old?.isFIFO() || old?.isCharacterDevice();
    const descriptor = openSync(path, isStream ? "w" : overwrite ? "a" : "wx", OWNER_ONLY);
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

/** `-` is standard output. */
export function createCaptureFile(io: Io, path: string, overwrite: boolean): CaptureFile {
  if (path === "-") return toStandardOutput(io);
  const descriptor = open(path, overwrite);
  let size = 0;
  return {
    write(blocks) {
      try {
        for (let written = 0; written < blocks.length;) written += writeSync(descriptor, blocks, written);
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
