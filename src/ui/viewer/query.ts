// The language of the filter boxes: words that must all occur, `key=value`, `key!=value`, "phrases", - to exclude.
import { parseIpv6 } from "../../base/text/address.ts";

/** A run of whole numbers, such as the QPs 17 to 20. */
export interface NumberRange {
  from: number;
  to: number;
}

export type FilterValue = string | number | bigint | boolean | NumberRange;

export interface FilterField {
  key: string;
  /** The key behind the names of the fields that hold it, such as `request.seq`. */
  path?: string;
  /** The elements of a list, or the spellings of one value. Empty if the value is unknown. */
  values: readonly FilterValue[];
  /** What the reader sees of it. Words without a key are looked for here. */
  text: string;
}

/** A table's row or a message. The entries of a message's lists, such as its QPs, are matched one at a time. */
export interface FilterEntry<Field extends FilterField = FilterField> {
  fields: Field[];
  entries?: FilterEntry<Field>[];
}

/** How well a typed key names a field. Only the fields that it names best are compared. */
const Fit = { Path: 0, Key: 1, Ending: 2, None: 3 } as const;

const TERM = /(-?)((?:[^\s"]|"[^"]*"?)+)/g;
const COMPARISON = /^([\w.-]+)(!?)=/;
/** Commas part the values of a list, except within quotes. */
const LISTED_VALUE = /(?:[^,"]|"[^"]*"?)+/g;
const RANGE = /^(\d+|0x[\da-f]+)-(\d+|0x[\da-f]+)$/i;

function normalizeKey(key: string): string {
  return key.toLowerCase().replace(/[-. ]/g, "_");
}

/** Whole numbers become `bigint`, so that 64-bit values compare exactly. */
function toNumber(text: string): number | bigint | undefined {
  if (/^(-?\d+|0x[\da-f]+)$/i.test(text)) return BigInt(text);
  return /^-?\d*\.\d+$/.test(text) ? Number(text) : undefined;
}

function ipv6Of(text: string): string | undefined {
  return text.includes(":") ? parseIpv6(text)?.join() : undefined;
}

/** A value as it was typed: text, which may also be a number, a range such as `17-20`, or an IPv6 address. */
class Literal {
  readonly text: string;
  readonly #from: number | bigint | undefined;
  readonly #to: number | bigint | undefined;
  readonly #ipv6: string | undefined;

  constructor(text: string) {
    const [, from = text, to = text] = RANGE.exec(text) ?? [];
    this.text = text.toLowerCase();
    this.#from = toNumber(from);
    this.#to = toNumber(to);
    this.#ipv6 = ipv6Of(text);
  }

  equals(value: FilterValue): boolean {
    if (typeof value === "object") return this.#overlaps(value.from, value.to);
    if (String(value).toLowerCase() === this.text) return true;
    if (this.#ipv6) return typeof value === "string" && ipv6Of(value) === this.#ipv6;
    if (this.#from === undefined || typeof value === "boolean") return false;
    const number = typeof value === "string" ? toNumber(value) : value;
    return number !== undefined && this.#overlaps(number, number);
  }

  /** False only if no value that is written in this lower-case text equals it. */
  mayOccurIn(text: string): boolean {
    const number = this.#from;
    if (this.#ipv6 || number !== this.#to) return true;
    const spellings = number === undefined ? [this.text] : [this.text, String(number), number.toString(16)];
    return spellings.some((spelling) => text.includes(spelling));
  }

  #overlaps(from: number | bigint, to: number | bigint): boolean {
    return this.#from !== undefined && this.#from <= to && this.#to! >= from;
  }
}

interface Term {
  readonly excludes: boolean;
  /** How well the term's key names the field. A word has no key, and looks in every field. */
  fit(field: FilterField): number;
  /** The field that satisfies the term, among those of one entry that fit it equally well. */
  pick<Field extends FilterField>(fields: Field[]): Field | undefined;
  /** False only if no field that is written in this lower-case text can satisfy the term. */
  mayOccurIn(text: string): boolean;
}

class Word implements Term {
  readonly excludes: boolean;
  readonly #literal: Literal;

  constructor(word: string, excludes: boolean) {
    this.excludes = excludes;
    this.#literal = new Literal(word);
  }

  fit(): number {
    return Fit.Path;
  }

  pick<Field extends FilterField>(fields: Field[]): Field | undefined {
    const word = this.#literal;
    const isWord = (value: FilterValue): boolean =>
      typeof value === "object" ? word.equals(value) : String(value).toLowerCase() === word.text;
    return fields.find(({ text, values }) => text.toLowerCase().includes(word.text) || values.some(isWord));
  }

  mayOccurIn(text: string): boolean {
    return text.includes(this.#literal.text);
  }
}

class Comparison implements Term {
  readonly excludes: boolean;
  readonly #key: string;
  readonly #isNegated: boolean;
  /** Empty after `key=`, which any value satisfies. */
  readonly #literals: Literal[];
  readonly #fits = new Map<string, number>();
  /** A row that lacks the column of this name must not fall back on a column that ends in it. */
  readonly #worstFit: number;

  constructor(key: string, isNegated: boolean, values: string[], excludes: boolean, columns: readonly string[]) {
    this.excludes = excludes;
    this.#key = normalizeKey(key);
    this.#isNegated = isNegated;
    this.#literals = values.map((text) => new Literal(text));
    this.#worstFit = columns.reduce<number>((best, column) => Math.min(best, this.#fitOf(column, column)), Fit.Ending);
  }

  fit({ key, path = key }: FilterField): number {
    let fit = this.#fits.get(path);
    if (fit === undefined) this.#fits.set(path, fit = this.#fitOf(key, path));
    return fit > this.#worstFit ? Fit.None : fit;
  }

  pick<Field extends FilterField>(fields: Field[]): Field | undefined {
    const known = fields.filter(({ values }) => values.length > 0);
    if (this.#literals.length === 0) return known[0];
    const isEqual = ({ values }: Field): boolean =>
      values.some((value) => this.#literals.some((literal) => literal.equals(value)));
    if (!this.#isNegated) return known.find(isEqual);
    // A key that repeats is one list, which must lack the value. Of different keys, one that lacks it is enough.
    const equalKeys = new Set(known.filter(isEqual).map(({ key }) => key));
    return known.find(({ key }) => !equalKeys.has(key));
  }

  mayOccurIn(text: string): boolean {
    if (!text.includes(this.#key.split("_").at(-1)!)) return false;
    return this.#isNegated || this.#literals.length === 0 || this.#literals.some((one) => one.mayOccurIn(text));
  }

  #fitOf(key: string, path: string): number {
    const wanted = this.#key, name = normalizeKey(key), whole = normalizeKey(path);
    if (whole === wanted) return Fit.Path;
    // nldev's attribute `res_state` is the `state` of `rdma` and of the tables.
    if (name === wanted || name === `res_${wanted}`) return Fit.Key;
    return whole.endsWith(`_${wanted}`) ? Fit.Ending : Fit.None;
  }
}

function unquote(text: string): string {
  return text.replaceAll('"', "");
}

function parseTerm(term: string, excludes: boolean, columns: readonly string[]): Term {
  const [start, key, not] = COMPARISON.exec(unquote(term)) ?? [];
  if (!start) return new Word(unquote(term), excludes);
  const whole = unquote(term).slice(start.length);
  const listed = term.startsWith(start) ? term.slice(start.length).match(LISTED_VALUE) ?? [] : [];
  // The whole list counts as a value too, since a cell can show one such as 1,024.
  const values = [...new Set([whole, ...listed.map(unquote)])].filter(Boolean);
  return new Comparison(key, not !== "", values, excludes, columns);
}

function bestFit(term: Term, { fields, entries = [] }: FilterEntry): number {
  let best: number = Fit.Ending;
  for (const field of fields) best = Math.min(best, term.fit(field));
  for (const entry of entries) best = Math.min(best, bestFit(term, entry));
  return best;
}

export class Query {
  readonly #terms: Term[];

  /** `columns` are the keys of a table's rows. */
  constructor(text: string, columns: readonly string[] = []) {
    this.#terms = [...text.matchAll(TERM)].map(([, minus, term]) => parseTerm(term, minus !== "", columns));
  }

  get isEmpty(): boolean {
    return this.#terms.length === 0;
  }

  /**
   * The fields that satisfy the terms, those of the innermost entry first, or undefined if there is no match. All
   * terms must hold for one entry, together with the entries that hold it. What is excluded must not be in these, nor
   * anywhere inside that entry.
   */
  match<Field extends FilterField>(root: FilterEntry<Field>): Field[] | undefined {
    const fits = new Map(this.#terms.map((term) => [term, bestFit(term, root)]));
    const exclusions = this.#terms.filter(({ excludes }) => excludes);
    const pick = (term: Term, { fields }: FilterEntry<Field>): Field | undefined => {
      const fit = fits.get(term);
      return term.pick(fields.filter((field) => term.fit(field) === fit));
    };
    const isExcluded = (entry: FilterEntry<Field>): boolean => exclusions.some((term) => pick(term, entry));
    const holdsExcluded = ({ entries = [] }: FilterEntry<Field>): boolean =>
      entries.some((entry) => isExcluded(entry) || holdsExcluded(entry));

    function search(entry: FilterEntry<Field>, wanted: Term[]): Field[] | undefined {
      if (isExcluded(entry)) return undefined;
      const picks = wanted.map((term) => pick(term, entry));
      const found = picks.filter((field) => field !== undefined), missing = wanted.filter((_, i) => !picks[i]);
      if (missing.length === 0) return holdsExcluded(entry) ? undefined : found;
      for (const inner of entry.entries ?? []) {
        const rest = search(inner, missing);
        if (rest) return [...rest, ...found];
      }
    }
    return search(root, this.#terms.filter(({ excludes }) => !excludes));
  }

  /**
   * The answer of `match` if it is known without making all the fields, which is costly. `fields` are some of the
   * entry's own. `spelledOut`, if given, is a text that holds every key and value.
   */
  decideBy(fields: FilterField[], spelledOut?: string): boolean | undefined {
    const text = spelledOut?.toLowerCase();
    let answer: true | undefined = true;
    for (const term of this.#terms) {
      const named = fields.filter((field) => term.fit(field) === Fit.Path), isFound = term.pick(named) !== undefined;
      const isCertain = isFound || (term instanceof Comparison && named.length > 0) ||
        (text !== undefined && !term.mayOccurIn(text));
      if (!isCertain) answer = undefined;
      else if (isFound === term.excludes) return false;
    }
    return answer;
  }
}
