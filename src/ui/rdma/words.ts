import { RdmamonError } from "../../base/errors.ts";
import { didYouMean } from "../../base/text/suggest.ts";

/** Thrown where `help` stands in place of a keyword. */
export class HelpWanted extends Error {}

/** The keyword that equals `word`, or else the first that it abbreviates. Letter case is ignored. */
function matchKeyword<Keyword extends string>(word: string, keywords: readonly Keyword[]): Keyword | undefined {
  const typed = word.toLowerCase();
  if (typed === "") return undefined;
  return keywords.find((keyword) => keyword === typed) ?? keywords.find((keyword) => keyword.startsWith(typed));
}

function listAlternatives(choices: readonly string[]): string {
  return choices.length > 1 ? `${choices.slice(0, -1).join(", ")} or ${choices.at(-1)}` : choices[0];
}

/** The words after the name of one of `rdma`'s commands, read from left to right. */
export class Words {
  readonly #command: string;
  readonly #words: readonly string[];
  #at = 0;

  constructor(command: string, words: readonly string[]) {
    this.#command = command;
    this.#words = words;
  }

  get left(): number {
    return this.#words.length - this.#at;
  }

  error(problem: string): RdmamonError {
    return new RdmamonError("invalid", `${problem} See \`rdmamon ${this.#command} help\`.`);
  }

  get #soFar(): string {
    return `\`${[this.#command, ...this.#words.slice(0, this.#at)].join(" ")}\``;
  }

  /** Takes the next word only if it is one of the keywords. */
  accept<Keyword extends string>(...keywords: Keyword[]): Keyword | undefined {
    const keyword = matchKeyword(this.#words[this.#at] ?? "", keywords);
    if (keyword) this.#at++;
    return keyword;
  }

  /** The next word must be one of the keywords. Their order decides what an abbreviation means. */
  keyword<Keyword extends string>(...keywords: Keyword[]): Keyword {
    const keyword = this.accept(...keywords), word = this.#words[this.#at];
    if (keyword) return keyword;
    if (word === undefined) throw this.error(`${this.#soFar} must go on with ${listAlternatives(keywords)}.`);
    if (matchKeyword(word, ["help"])) throw new HelpWanted();
    throw this.error(
      `${this.#soFar} goes on with ${listAlternatives(keywords)}, not "${word}".${didYouMean(word, keywords)}`,
    );
  }

  /** Like `keyword`, but the command may end here. */
  optionalKeyword<Keyword extends string>(...keywords: Keyword[]): Keyword | undefined {
    return this.left ? this.keyword(...keywords) : undefined;
  }

  /** Takes the next word as a value. `what` describes it in the error, as in "a device name". */
  value(what: string): string {
    if (!this.#words[this.#at]) throw this.error(`${this.#soFar} must go on with ${what}.`);
    return this.#words[this.#at++];
  }

  optionalValue(what: string): string | undefined {
    return this.left ? this.value(what) : undefined;
  }

  /** A decimal number of 32 bits. */
  number(what: string, minimum: number = 0): number {
    const soFar = this.#soFar, word = this.value(what), number = /^\d+$/.test(word) ? Number(word) : NaN;
    if (number >= minimum && number < 2 ** 32) return number;
    throw this.error(
      `${soFar} goes on with ${what}, one whole number from ${minimum} to ${2 ** 32 - 1}, not "${word}".`,
    );
  }

  /** 1 for `on`, 0 for `off`. */
  onOff(): number {
    return Number(this.keyword("on", "off") === "on");
  }

  end(): void {
    if (!this.left) return;
    if (this.accept("help")) throw new HelpWanted();
    throw this.error(`${this.#soFar} is complete, so "${this.#words[this.#at]}" cannot follow it.`);
  }
}
