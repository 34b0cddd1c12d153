// Opens the place that a capture is written to.
import { statSync } from "node:fs";
import { RdmamonError } from "../../base/errors.ts";
import { type CaptureFile, createPlainFile } from "./capture-file.ts";
import { GzipFile } from "./gzip-file.ts";
import { pathOfDescriptor } from "./own-descriptors.ts";
import { PipeFile } from "./pipe-file.ts";

/** A stream that is already open, such as standard output. */
export interface OpenStream {
  write(blocks: Uint8Array): void;
  descriptor?: number;
}

export type CaptureTarget = { path: string; overwrite: boolean } | { stream: OpenStream };

function isPipe(path: string): boolean {
  try {
    return statSync(path).isFIFO();
  } catch {
    // Creating the file gives the reason.
    return false;
  }
}

function reopenPipe(descriptor: number | undefined): PipeFile | undefined {
  if (descriptor === undefined || !isPipe(pathOfDescriptor(descriptor))) return undefined;
  try {
    const pipe = new PipeFile(pathOfDescriptor(descriptor));
    return pipe.hasReader ? pipe : undefined;
  } catch (error) {
    // Another user's pipe cannot be opened again, but the stream itself still works.
    if (!(error instanceof RdmamonError)) throw error;
  }
}

/** A file whose name ends in .gz is compressed, unless it is a named pipe. */
export function isCompressed(path: string): boolean {
  return /\.gz$/i.test(path) && !isPipe(path);
}

/** Each write blocks until it is done. */
export function createNamedFile(path: string, overwrite: boolean): CaptureFile {
  return isCompressed(path) ? new GzipFile(path, overwrite) : createPlainFile(path, overwrite);
}

/** The caller must `drain` the result between writes and before closing it. */
export function openCaptureOutput(target: CaptureTarget): CaptureFile {
  if ("path" in target) {
    const { path, overwrite } = target;
    return isPipe(path) ? new PipeFile(path) : createNamedFile(path, overwrite);
  }
  const { stream } = target;
  return reopenPipe(stream.descriptor) ?? { write: (blocks) => stream.write(blocks), size: () => 0, close: () => {} };
}
