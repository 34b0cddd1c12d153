import { RdmamonError } from "../../src/base/errors.ts";
import { Limit } from "../../src/protocol/schema/abi.ts";
import { type Reader, runtime } from "./runtime.ts";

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

/** Turns a failure of the file system into a sentence. `action` is such as "read trace.pcap". */
export function fileError(action: string, error: unknown): RdmamonError {
  const cause = CAUSES[errorCode(error) ?? ""] ?? (error as Error).message;
  return new RdmamonError("io", `Cannot ${action}: ${cause}.`, { cause: error });
}

async function readSome(reader: Reader, buffer: Uint8Array): Promise<number> {
  for (;;) {
    try {
      return await reader.read(buffer);
    } catch (error) {
      // Whoever shares the descriptor has made it non-blocking.
      if (errorCode(error) !== "EAGAIN") throw error;
      await new Promise((resolve) => setTimeout(resolve, 10));
    }
  }
}

/** Yields one reused buffer. */
async function* readChunks(name: string, open: () => Reader): AsyncGenerator<Uint8Array> {
  const buffer = new Uint8Array(Limit.Chunk);
  let reader: Reader | undefined;
  try {
    reader = open();
    for (let size; (size = await readSome(reader, buffer)) > 0;) yield buffer.subarray(0, size);
  } catch (error) {
    throw fileError(`read ${name}`, error);
  } finally {
    reader?.close();
  }
}

export function readFileChunks(path: string): AsyncGenerator<Uint8Array> {
  return readChunks(path, () => runtime.open(path));
}

export function readStandardInput(): AsyncGenerator<Uint8Array> {
  return readChunks("standard input", runtime.stdin);
}
