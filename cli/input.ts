import type { Chunks } from "../src/capture/chunks.ts";
import type { Io } from "./io.ts";
import { readFileChunks } from "./runtime/files.ts";

/** The bytes of a file named on the command line, where `-` is standard input. */
export function openInput(io: Io, path: string): Chunks {
  return path === "-" ? io.stdin() : readFileChunks(path);
}
