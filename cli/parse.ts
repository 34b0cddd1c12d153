import { didYouMean } from "../src/text/suggest.ts";
import { type CommandSpec, Options, type OptionSpec, usageError } from "./command.ts";
import { COMMANDS, GLOBAL_OPTIONS } from "./commands/table.ts";
import { type GivenOption, tokenize, type Tokens } from "./tokenize.ts";

const ALL_OPTIONS: readonly OptionSpec[] = [...COMMANDS.flatMap(({ options }) => options), ...GLOBAL_OPTIONS];

export function splitCommandLine(argv: readonly string[]): Tokens {
  return tokenize(argv, ALL_OPTIONS);
}

export function findCommand(word: string): CommandSpec {
  const command = COMMANDS.find(({ name }) => name === word) ??
    COMMANDS.find(({ name, abbreviates }) => abbreviates && word !== "" && name.startsWith(word));
  if (command) return command;
  const hint = didYouMean(word, COMMANDS.map(({ name }) => name));
  throw usageError(`There is no command "${word}".${hint} See \`rdmamon --help\`.`);
}

export function checkOptions(given: readonly GivenOption[], command: CommandSpec | undefined): Options {
  const allowed = command ? [...command.options, ...GLOBAL_OPTIONS] : ALL_OPTIONS;
  const seeHelp = `See \`rdmamon ${command ? `${command.name} ` : ""}--help\`.`;
  for (const { name, spelling, value } of given) {
    const spec = allowed.find((option) => option.name === name);
    if (!spec) {
      const hint = didYouMean(spelling, allowed.map((option) => `--${option.name}`));
      throw usageError(`${command ? `\`${command.name}\` has` : "There is"} no option ${spelling}.${hint} ${seeHelp}`);
    }
    if (spec.value && (value === undefined || /^--[a-z]/.test(value))) {
      throw usageError(`${spelling} needs a ${spec.value}. ${seeHelp}`);
    }
    if (!spec.value && value !== undefined) throw usageError(`${spelling} takes no value. ${seeHelp}`);
  }
  return new Options(given);
}
