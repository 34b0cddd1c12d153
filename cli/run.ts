import { type CommandSpec, usageError } from "./command.ts";
import { BATCH } from "./commands/table.ts";
import { ClosedPipe, type Io } from "./io.ts";
import { checkOptions, findCommand, splitCommandLine } from "./parse.ts";
import { report } from "./report.ts";

/** Runs one command line and returns its exit code. It never throws. */
export async function runCli(argv: readonly string[], io: Io): Promise<number> {
  let command: CommandSpec | undefined;
  try {
    const { options: given, words: [word, ...args], rest } = splitCommandLine(argv);
    const isGiven = (option: string): boolean => given.some(({ name }) => name === option);
    if (isGiven("version")) {
      io.stdout.write(`rdmamon ${(await import("./version.ts")).VERSION}\n`);
      return 0;
    }
    if (isGiven("batch") && word !== undefined) {
      throw usageError(`-b takes its commands from the file, so "${word}" cannot stand beside it.`);
    }
    command = word !== undefined ? findCommand(word) : isGiven("batch") ? BATCH : undefined;
    const options = checkOptions(given, command);
    if (!command && !options.has("help") && argv.length > 0) {
      throw usageError("A command is missing, such as `link` or `resource show qp`. See `rdmamon --help`.");
    }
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
