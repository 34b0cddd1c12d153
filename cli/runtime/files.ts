import { Limit } from "../../src/protocol/schema/abi.ts";
import { errorCode, fileError } from "../../src/sources/linux/file-error.ts";
import { type Reader, runtime } from "./runtime.ts";

export { errorCode, fileError };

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
