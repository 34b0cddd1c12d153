import { EXIT_CODES, type Status } from "../src/analysis/verdict/verdict.ts";
import { ClosedPipe, type Io } from "./io.ts";

/** Prints a verdict's text or JSON, and returns its exit code. */
export function printVerdict(io: Io, status: Status, output: string): number {
  try {
    io.stdout.write(output);
  } catch (error) {
    // `check | head -1` must not turn a critical verdict into success.
    if (!(error instanceof ClosedPipe)) throw error;
  }
  return EXIT_CODES[status];
}
