import { concat } from "../src/capture/chunks.ts";
import { RdmamonError } from "../src/base/errors.ts";
import { savedTextDecoder } from "../src/base/text/saved.ts";
import { openInput } from "./input.ts";
import type { Io } from "./io.ts";

/** The whole of a text file named on the command line. One over `mostBytes` fails with the message `tooLarge`. */
export async function readTextInput(io: Io, path: string, mostBytes: number, tooLarge: string): Promise<string> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of openInput(io, path)) {
    if ((size += chunk.length) > mostBytes) throw new RdmamonError("too_large", tooLarge);
    chunks.push(chunk.slice());
  }
  const bytes = concat(chunks);
  return savedTextDecoder(bytes).decode(bytes);
}
