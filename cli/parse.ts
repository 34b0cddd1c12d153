import { didYouMean } from "../src/base/text/suggest.ts";
import { type CommandSpec, Options, type OptionSpec, usageError } from "./command.ts";
import { BATCH, COMMANDS, GLOBAL_OPTIONS } from "./commands/table.ts";
import { type GivenOption, tokenize, type Tokens } from "./tokenize.ts";

const ALL_OPTIONS: readonly OptionSpec[] = [
  ...[...COMMANDS, BATCH].flatMap(({ options }) => options),
  ...GLOBAL_OPTIONS,
];

/** The options that `rdma` has too, which are those with a letter that a batch takes. */
const RDMA_OPTIONS: readonly string[] = [...BATCH.options, ...GLOBAL_OPTIONS].filter(({ short }) => short)
  .map(({ name }) => name);

/** `rdma` takes `--det` for `--details`, and its manual writes `-details`. */
function spellOut(word: string): string {
  const [, dashes, name] = /^(--?)([A-Za-z]{2,})$/.exec(word) ?? [];
  if (!name) return word;
  if (dashes === "-") return RDMA_OPTIONS.includes(name.toLowerCase()) ? `--${name.toLowerCase()}` : word;
  const matches = new Set(ALL_OPTIONS.map((option) => option.name).filter((known) => known.startsWith(name)));
  const [only] = matches;
  return matches.size === 1 && RDMA_OPTIONS.includes(only) ? `--${only}` : word;
}

export function splitCommandLine(argv: readonly string[]): Tokens {
  const end = argv.includes("--") ? argv.indexOf("--") : argv.length;
  return tokenize(argv.map((word, i) => i < end ? spellOut(word) : word), ALL_OPTIONS);
}

export function findCommand(word: string): CommandSpec {
  const typed = word.toLowerCase();
  const command = COMMANDS.find(({ name }) => name === typed) ??
    COMMANDS.find(({ name, abbreviates }) => abbreviates && typed !== "" && name.startsWith(typed));
  if (command) return command;
  const hint = didYouMean(word, COMMANDS.map(({ name }) => name));
  throw usageError(`There is no command "${word}".${hint} See \`rdmamon --help\`.`);
}

/** Commands that replay end their stretch of time with --at, and those that list packets with --until. */
const SAME_JOB: Readonly<Record<string, string>> = { "--at": "--until", "--until": "--at" };

function optionHint(spelling: string, allowed: string[]): string {
  const twin = SAME_JOB[spelling];
  return didYouMean(allowed.includes(twin) ? twin : spelling, allowed);
}

export function checkOptions(given: readonly GivenOption[], command: CommandSpec | undefined): Options {
  const allowed = command ? [...command.options, ...GLOBAL_OPTIONS] : ALL_OPTIONS;
  const seeHelp = `See \`rdmamon ${command ? `${command.name} ` : ""}--help\`.`;
  for (const { name, spelling, value } of given) {
    const spec = allowed.find((option) => option.name === name);
    if (!spec && name === "from" && command?.readsFiles) {
      throw usageError(`\`${command.name}\` takes its file without --from. ${seeHelp}`);
    }
    if (!spec) {
      const hint = optionHint(spelling, allowed.map((option) => `--${option.name}`));
      throw usageError(`${command ? `\`${command.name}\` has` : "There is"} no option ${spelling}.${hint} ${seeHelp}`);
    }
    if (spec.value && (value === undefined || /^--[a-z]/.test(value))) {
      throw usageError(`${spelling} needs a ${spec.value}. ${seeHelp}`);
    }
    if (!spec.value && value !== undefined) throw usageError(`${spelling} takes no value. ${seeHelp}`);
  }
  return new Options(given);
}
