import { concat } from "../src/capture/chunks.ts";
import { RdmamonError } from "../src/base/errors.ts";
import { openInput } from "./input.ts";
import type { Io } from "./io.ts";

/** The whole of a text file named on the command line. One over `maxBytes` fails with the message `tooLarge`. */
export async function readTextInput(io: Io, path: string, maxBytes: number, tooLarge: string): Promise<string> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of openInput(io, path)) {
    size += chunk.length;
    if (size > maxBytes) throw new RdmamonError("too_large", tooLarge);
    chunks.push(chunk.slice());
  }
  const { decodeSavedText } = await import("../src/base/text/saved.ts");
  return decodeSavedText(concat(chunks));
}
