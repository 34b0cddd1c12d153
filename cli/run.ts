import { RdmamonError } from "../src/errors.ts";
import { printable } from "../src/text/escape.ts";
import type { CommandSpec } from "./command.ts";
import { ClosedPipe, type Io, remark } from "./io.ts";
import { checkOptions, findCommand, splitCommandLine } from "./parse.ts";

function report(io: Io, error: unknown): void {
  const message = error instanceof RdmamonError ? error.message : `Unexpected failure: ${error}. Please report it.`;
  try {
    remark(io, message.split("\n").map(printable).join("\n"));
    if (io.env("RDMAMON_DEBUG")) io.stderr.write(`${(error as Error).stack}\n`);
  } catch {
    // Standard error is gone too; the exit code still tells.
  }
}

/** Runs one command line and returns its exit code. It never throws. */
export async function runCli(argv: readonly string[], io: Io): Promise<number> {
  let command: CommandSpec | undefined;
  try {
    const { options: given, words: [word, ...args], rest } = splitCommandLine(argv);
    command = word === undefined ? undefined : findCommand(word);
    const options = checkOptions(given, command);
    if (!command || options.has("help")) {
      io.stdout.write((await import("./help.ts")).help(command));
      return 0;
    }
    return await (await command.load()).run({ io, options, args, rest }) ?? 0;
  } catch (error) {
    if (error instanceof ClosedPipe) return 0;
    report(io, error);
    return command?.failureCode ?? 1;
  }
}
