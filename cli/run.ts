import { RdmamonError } from "../src/base/errors.ts";
import { type CommandSpec, type Invocation, usageError } from "./command.ts";
import { BATCH } from "./commands/table.ts";
import { ClosedPipe, type Io } from "./io.ts";
import { checkOptions, findCommand, splitCommandLine } from "./parse.ts";
import { report } from "./report.ts";

const CAPTURE_NAME = /\.(pcap|pcapng|strace)(\.gz|\.zst)?$/i;

/** A capture that is named without --from fails as a device or a keyword, which would not tell what to do. */
async function runCommand(command: CommandSpec, invocation: Invocation): Promise<number> {
  try {
    return await (await command.load()).run(invocation) ?? 0;
  } catch (error) {
    const capture = invocation.args.find((word) => CAPTURE_NAME.test(word));
    const lacksFrom = command.options.some(({ name }) => name === "from") && !invocation.options.has("from");
    if (!(error instanceof RdmamonError) || capture === undefined || !lacksFrom) throw error;
    throw usageError(`\`${command.name}\` reads a capture with --from: write --from ${capture}`);
  }
}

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
    return await runCommand(command, { io, options, args, rest });
  } catch (error) {
    if (error instanceof ClosedPipe) return 0;
    report(io, error);
    return command?.failureCode ?? 1;
  }
}
