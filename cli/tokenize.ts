// The only file that knows which argument parser is used.
import { parseArgs } from "node:util";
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

/** Splits a command line without judging it: an unknown option comes back as a flag. */
export function tokenize(argv: readonly string[], known: readonly OptionSpec[]): Tokens {
  const options = Object.fromEntries(
    known.map((
      { name, short, value },
    ) => [name, { type: value ? "string" as const : "boolean" as const, ...short && { short } }]),
  );
  const { tokens } = parseArgs({ args: [...argv], options, strict: false, allowPositionals: true, tokens: true });
  const result: Tokens = { options: [], words: [], rest: undefined };
  for (const token of tokens) {
    if (token.kind === "option-terminator") result.rest = [];
    else if (token.kind === "positional") (result.rest ?? result.words).push(token.value);
    else result.options.push({ name: token.name, spelling: token.rawName, value: token.value });
  }
  return result;
}
