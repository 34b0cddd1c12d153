// Where a command's capture goes: a file, or with `-` standard output.
import type { CaptureFile } from "../../src/sources/linux/capture-file.ts";
import { type CaptureTarget, createNamedFile } from "../../src/sources/linux/capture-output.ts";
import { usageError } from "../command.ts";
import { ClosedPipe, type Io, type Output } from "../io.ts";
import { errorCode } from "./files.ts";

export type { CaptureFile };

function binaryOutput({ stdout }: Io): Output {
  if (stdout.isTerminal()) throw usageError("A capture is not text. Name a file, or send standard output to one.");
  return stdout;
}

/** Each write blocks until it is done. */
export function createCaptureFile(io: Io, path: string, overwrite: boolean): CaptureFile {
  if (path !== "-") return createNamedFile(path, overwrite);
  const stdout = binaryOutput(io);
  return { write: (blocks) => stdout.write(blocks), size: () => 0, close: () => {} };
}

/** Runs `use`, which opens the target itself. If standard output's reader leaves, the command ends quietly. */
export async function withCaptureTarget<Result>(
  io: Io,
  path: string,
  overwrite: boolean,
  use: (target: CaptureTarget) => Promise<Result>,
): Promise<Result> {
  try {
    return await use(path === "-" ? { stream: binaryOutput(io) } : { path, overwrite });
  } catch (error) {
    throw path === "-" && errorCode((error as Error).cause) === "EPIPE" ? new ClosedPipe() : error;
  }
}
