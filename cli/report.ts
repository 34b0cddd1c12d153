import { RdmamonError } from "../src/base/errors.ts";
import { printable } from "../src/base/text/escape.ts";
import { type Io, remark } from "./io.ts";

/** Says on standard error why something failed. `where` goes before the message. */
export function report(io: Io, error: unknown, where: string = ""): void {
  const message = error instanceof RdmamonError ? error.message : `Unexpected failure: ${error}. Please report it.`;
  try {
    remark(io, (where + message).split("\n").map(printable).join("\n"));
    if (io.env("RDMAMON_DEBUG")) io.stderr.write(`${(error as Error).stack}\n`);
  } catch {
    // Standard error is gone too; the exit code still tells.
  }
}
