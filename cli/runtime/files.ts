import { closeSync, fstatSync, openSync, read, readSync } from "node:fs";
import { RdmamonError } from "../../src/errors.ts";
import { Limit } from "../../src/schema/abi.ts";

const CAUSES: Readonly<Record<string, string>> = {
  ENOENT: "there is no such file or folder. Check the path",
  ENOTDIR: "part of the path is not a folder. Check the path",
  EACCES: "permission is denied. Check its owner and mode",
  EPERM: "permission is denied. Check its owner and mode",
  EISDIR: "it is a folder. Name a file",
  EEXIST: "it exists. Choose another name, or add --overwrite",
  ENOSPC: "the disk is full. Free some space",
  EDQUOT: "the disk quota is used up. Free some space",
  EROFS: "the file system is read-only. Choose another place",
};

export function errorCode(error: unknown): string | undefined {
  return (error as { code?: string } | undefined)?.code;
}

/** Turns a failure of node:fs into a sentence. `action` is such as "read trace.pcap". */
export function fileError(action: string, error: unknown): RdmamonError {
  const cause = CAUSES[errorCode(error) ?? ""] ?? (error as Error).message;
  return new RdmamonError("io", `Cannot ${action}: ${cause}.`, { cause: error });
}

/** A pipe can stay silent for long, and must not block timers and signals meanwhile. */
async function readPipe(descriptor: number, buffer: Uint8Array): Promise<number> {
  for (;;) {
    try {
      return await new Promise((resolve, reject) =>
        read(descriptor, buffer, 0, buffer.length, null, (error, size) => error ? reject(error) : resolve(size ?? 0))
      );
    } catch (error) {
      if (errorCode(error) !== "EAGAIN") throw error;
      await new Promise((resolve) => setTimeout(resolve, 10));
    }
  }
}

/** Yields one reused buffer. */
export async function* readDescriptor(descriptor: number, name: string): AsyncGenerator<Uint8Array> {
  const buffer = new Uint8Array(Limit.Chunk);
  try {
    const isFile = fstatSync(descriptor).isFile();
    for (;;) {
      const size = isFile ? readSync(descriptor, buffer) : await readPipe(descriptor, buffer);
      if (!size) return;
      yield buffer.subarray(0, size);
    }
  } catch (error) {
    throw fileError(`read ${name}`, error);
  }
}

export async function* readFileChunks(path: string): AsyncGenerator<Uint8Array> {
  let descriptor: number;
  try {
    descriptor = openSync(path, "r");
  } catch (error) {
    throw fileError(`open ${path}`, error);
  }
  try {
    yield* readDescriptor(descriptor, path);
  } finally {
    closeSync(descriptor);
  }
}
