import { RdmamonError } from "../base/errors.ts";
import { type CaptureInput, peek, toChunks } from "./chunks.ts";
import { CompressionError } from "./compression-error.ts";
import { unwrap } from "./unwrap.ts";
import { fileHeader } from "./write-pcapng.ts";

/** Whether it begins as rdmamon's recordings do. Only its first bytes are read. */
export async function isOwnCapture(input: CaptureInput): Promise<boolean> {
  const header = fileHeader();
  try {
    const { head, close } = await peek(unwrap(toChunks(input)), header.length, () => false);
    await close();
    return header.every((byte, i) => head[i] === byte);
  } catch (error) {
    // Whoever reads the rest meets the same error, and reports it.
    if (error instanceof RdmamonError || error instanceof CompressionError) return false;
    throw error;
  }
}
