import { RdmamonError } from "../src/base/errors.ts";
import type { Io } from "./io.ts";

/** A name means the same kind of option, with the same letter, in every command: it can come before the command. */
export interface OptionSpec {
  name: string;
  short?: string;
  /** The placeholder for its value, such as `FILE`. Without one it is a flag. */
  value?: string;
  help: string;
}

/** A row of the command table, from which parsing, help, completion and the man page all come. */
export interface CommandSpec {
  name: string;
  /** Any prefix selects it, as in `rdma`. The first such command in the table wins. */
  abbreviates?: true;
  /** Its input is named by an argument, where other commands have --from. */
  readsFiles?: true;
  summary: string;
  /**
   * Each form, without the leading `rdmamon`. Completion is read from these: words in lower case are offered as they
   * stand, `DEV` and `LINK` offer devices and ports, and `FILE` and `DIR` offer paths.
   */
  usage: string[];
  /** Paragraphs. */
  description?: string[];
  options: OptionSpec[];
  examples: { command: string; does: string }[];
  /** The exit code of a failure, if not 1. */
  failureCode?: number;
  load: () => Promise<{ run: (invocation: Invocation) => Promise<number | void> | void }>;
}

/** The options that were given, by long name. */
export class Options {
  readonly #given: readonly { name: string; value?: string }[];

  constructor(given: readonly { name: string; value?: string }[]) {
    this.#given = given;
  }

  count(name: string): number {
    return this.#given.filter((option) => option.name === name).length;
  }

  has(name: string): boolean {
    return this.count(name) > 0;
  }

  values(name: string): string[] {
    return this.#given.filter((option) => option.name === name).map(({ value }) => value ?? "");
  }

  /** The last, if it was given more than once. */
  value(name: string): string | undefined {
    return this.values(name).at(-1);
  }

  /** These options, with one value in place of all that were given for `name`. */
  with(name: string, value: string): Options {
    return new Options([...this.#given.filter((option) => option.name !== name), { name, value }]);
  }

  /** The words of an option that can be repeated and can hold commas. */
  list(name: string): string[] {
    return this.values(name).flatMap((value) => value.split(",")).map((word) => word.trim()).filter(Boolean);
  }

  integer(name: string, least: number = 0, most: number = Number.MAX_SAFE_INTEGER): number | undefined {
    const text = this.value(name);
    if (text === undefined) return undefined;
    const number = /^(\d+|0x[\da-f]+)$/i.test(text) ? Number(text) : NaN;
    if (number >= least && number <= most) return number;
    const range = most === Number.MAX_SAFE_INTEGER ? `of ${least} or more` : `from ${least} to ${most}`;
    throw usageError(`--${name}: "${text}" is not a whole number ${range}.`);
  }
}

export interface Invocation {
  io: Io;
  options: Options;
  /** The words after the command's name, up to any `--`. */
  args: string[];
  /** The words after `--`, if there was one. */
  rest: string[] | undefined;
}

export function usageError(message: string): RdmamonError {
  return new RdmamonError("invalid", message);
}
