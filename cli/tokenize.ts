// Splits arguments as `parseArgs` of node:util does. Deno takes longer to load that than to decode a small capture.
import type { OptionSpec } from "./command.ts";

export interface GivenOption {
  name: string;
  /** As it was typed, with its dashes. */
  spelling: string;
  value?: string;
}

export interface Tokens {
  options: GivenOption[];
  words: string[];
  rest: string[] | undefined;
}

/** Takes the word after an option as its value, whatever that word is. */
type TakeValue = () => string | undefined;

/** `--name`, `--name VALUE` or `--name=VALUE`. */
function longOption(word: string, known: readonly OptionSpec[], takeValue: TakeValue): GivenOption {
  const equals = word.indexOf("=", 3);
  const spelling = equals < 0 ? word : word.slice(0, equals);
  const name = spelling.slice(2);
  if (equals >= 0) return { name, spelling, value: word.slice(equals + 1) };
  const takesValue = known.some((option) => option.name === name && option.value);
  return { name, spelling, value: takesValue ? takeValue() : undefined };
}

/** A run of letters such as `-jp`. One that takes a value gets the rest of the word, or else the next word. */
function shortOptions(word: string, known: readonly OptionSpec[], takeValue: TakeValue): GivenOption[] {
  const options: GivenOption[] = [];
  for (let at = 1; at < word.length; at++) {
    const spec = known.find(({ short }) => short === word[at]);
    const value = spec?.value ? word.slice(at + 1) || takeValue() : undefined;
    options.push({ name: spec?.name ?? word[at], spelling: `-${word[at]}`, value });
    if (spec?.value) break;
  }
  return options;
}

/** Splits a command line without judging it: an unknown option comes back as a flag. */
export function tokenize(argv: readonly string[], known: readonly OptionSpec[]): Tokens {
  const tokens: Tokens = { options: [], words: [], rest: undefined };
  const remaining = argv.values();
  const takeValue: TakeValue = () => remaining.next().value;
  for (const word of remaining) {
    if (word === "--") tokens.rest = [...remaining];
    else if (word.startsWith("--")) tokens.options.push(longOption(word, known, takeValue));
    else if (word.startsWith("-") && word !== "-") tokens.options.push(...shortOptions(word, known, takeValue));
    else tokens.words.push(word);
  }
  return tokens;
}
