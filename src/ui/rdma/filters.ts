// `NAME VALUE` pairs that narrow down a listing.
import type { NldevAttributes } from "../../protocol/generated/nldev.ts";
import { parseIpv6 } from "../../base/text/address.ts";
import { type LinkName, readLink } from "./targets.ts";
import type { Words } from "./words.ts";

type Integer = number | bigint;
export type Range = readonly [first: Integer, last: Integer];

/** What a filter compares. A row that lacks it does not match. */
export type FilterSpec =
  | "link"
  | "dev"
  /** `rdma` takes it, though the kernel reports nothing to compare it with. */
  | "ignored"
  | { word: (row: NldevAttributes) => string | undefined }
  | { number: (row: NldevAttributes) => Integer | undefined; isId?: true }
  /** The part of the row that lies within the ranges, if any does. */
  | { narrow: (row: NldevAttributes, ranges: readonly Range[]) => NldevAttributes | undefined };

/** By name, in the order that decides what an abbreviation means. */
export type FilterSpecs = Readonly<Record<string, FilterSpec>>;

type RowFilter = (row: NldevAttributes) => NldevAttributes | undefined;

export interface Selection {
  link?: LinkName;
  /** Set if one resource is asked for by its number, which the kernel can find without a dump. */
  id?: number;
  /** Whether anything other than `link` and `id` narrows the rows. */
  hasOtherFilters: boolean;
  apply(rows: readonly NldevAttributes[]): readonly NldevAttributes[];
}

export function isWithin(value: Integer | undefined, ranges: readonly Range[]): boolean {
  return value !== undefined && ranges.some(([first, last]) => value >= first && value <= last);
}

function toInteger(digits: string): Integer {
  return Number.isSafeInteger(Number(digits)) ? Number(digits) : BigInt(digits);
}

function listOf(words: Words, name: string): string[] {
  const text = words.value(`a value for ${name}`), items = text.split(",").filter(Boolean);
  if (items.length === 0) throw words.error(`"${text}" is not a value for ${name}.`);
  return items;
}

function readRanges(words: Words, name: string): Range[] {
  return listOf(words, name).map((item) => {
    const [, first, last = first] = /^(\d+|0x[\da-f]+)(?:-(\d+|0x[\da-f]+))?$/i.exec(item) ?? [];
    if (first !== undefined && toInteger(first) <= toInteger(last)) return [toInteger(first), toInteger(last)];
    throw words.error(`${name} takes numbers and rising ranges, such as 1,18-20, and "${item}" is neither.`);
  });
}

/** Values are compared without regard to letter case, or to how an IPv6 address is abbreviated. */
function normalize(word: string): string {
  return (word.includes(":") && parseIpv6(word)?.join()) || word.toLowerCase();
}

function wordFilter(wanted: readonly string[], wordOf: (row: NldevAttributes) => string | undefined): RowFilter {
  const words = new Set(wanted.map(normalize));
  return (row) => words.has(normalize(wordOf(row) ?? "")) ? row : undefined;
}

/** Reads all the words that are left. Of two filters with the same name the first counts, as in `rdma`. */
export function readFilters(words: Words, specs: FilterSpecs): Selection {
  const filters = new Map<string, RowFilter>();
  let link: LinkName | undefined, id: number | undefined;
  while (words.left) {
    const name = words.keyword(...Object.keys(specs)), spec = specs[name];
    const isFirst = !filters.has(name);
    const add = (filter: RowFilter): void => {
      if (isFirst) filters.set(name, filter);
    };
    if (spec === "link" || spec === "dev") {
      const named = spec === "link" ? readLink(words) : { device: words.value("a device name") };
      link ??= named;
    } else if (spec === "ignored") listOf(words, name);
    else if ("word" in spec) add(wordFilter(listOf(words, name), spec.word));
    else {
      const ranges = readRanges(words, name), [first, last] = ranges[0];
      add((row) => "narrow" in spec ? spec.narrow(row, ranges) : isWithin(spec.number(row), ranges) ? row : undefined);
      if (isFirst && "isId" in spec && ranges.length === 1 && first === last && first < 2 ** 32) id = Number(first);
    }
  }
  return {
    link,
    id,
    hasOtherFilters: filters.size > (id === undefined ? 0 : 1),
    apply: (rows) => [...filters.values()].reduce((kept, filter) => kept.flatMap((row) => filter(row) ?? []), rows),
  };
}
