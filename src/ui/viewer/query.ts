// The language of the filter boxes: words that must all occur, `key=value`, `key!=value`, "phrases", - to exclude.

const TERM = /(-?)((?:[^\s"]|"[^"]*"?)+)/g;

function literal(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
}

/** A value is matched whole, and a key by its last words: `lqpn=17` finds `res_lqpn: 17` but not `res_lqpn: 170`. */
function patternOf(term: string): RegExp {
  const [, key, not, values] = /^([\w.-]+)(!?)=(.+)$/.exec(term) ?? [];
  if (!key) return new RegExp(literal(term), "i");
  const keyPattern = key.split(/[-_]/).map(literal).join("[-_]");
  const valuePattern = `(?:${values.split(",").map(literal).join("|")})(?!\\S)`;
  // A pattern that starts by looking behind is tried at every character; one that starts with text can skip.
  return new RegExp(`${keyPattern}(?<![a-z\\d]${keyPattern})(?:=|: )(?${not ? "!" : ":"}${valuePattern})`, "i");
}

export class Query {
  readonly #terms: { pattern: RegExp; excludes: boolean }[];

  constructor(text: string) {
    this.#terms = [...text.matchAll(TERM)].map(([, minus, term]) => (
      { pattern: patternOf(term.replaceAll('"', "")), excludes: minus !== "" }
    ));
  }

  get isEmpty(): boolean {
    return this.#terms.length === 0;
  }

  /** `more` is further text that is costly to make, and is asked for only if `text` does not decide. */
  matches(text: string, more: () => string = () => ""): boolean {
    let rest: string | undefined;
    return this.#terms.every(({ pattern, excludes }) =>
      (pattern.test(text) || pattern.test(rest ??= more())) !== excludes
    );
  }

  /** Whether this text is one of the things that were looked for. */
  finds(text: string): boolean {
    return this.#terms.some(({ pattern, excludes }) => !excludes && pattern.test(text));
  }
}
