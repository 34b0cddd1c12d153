import { printable } from "../../base/text/escape.ts";
import { toJson } from "../../base/text/json.ts";
import type { Row } from "./fields.ts";

export interface Style {
  json?: boolean;
  pretty?: boolean;
  /** A backslash stands for each line break within a row. */
  oneline?: boolean;
}

const INDENT = "    ";

export function rowToText(row: Row, oneline: boolean = false): string {
  const lineBreak = (oneline ? "\\" : "\n") + INDENT;
  let finished = "", line = "";
  for (const { key, value, text, startsLine } of row) {
    if (value === undefined) continue;
    if (startsLine) {
      finished += printable(line) + lineBreak;
      line = "";
    }
    if (text === undefined) line += `${key} ${value} `;
    else if (typeof text === "string") line += text;
    else {
      const lines = text.map(printable);
      finished += printable(line) + lines.join(lineBreak);
      line = "";
    }
  }
  return `${finished}${printable(line)}\n`;
}

/** Keys and names recur in every row, and looking one up is cheaper than quoting it. */
const quoted = new Map<string, string>();
const MAX_CACHED_QUOTES = 4096;

function quote(text: string): string {
  let json = quoted.get(text);
  if (json === undefined) {
    if (quoted.size === MAX_CACHED_QUOTES) quoted.clear();
    quoted.set(text, json = toJson(text));
  }
  return json;
}

/** A key that a driver repeats is repeated here, as `rdma` does. With a `margin`, each member has a line. */
export function rowToJson(row: Row, margin?: string): string {
  const [before, colon] = margin === undefined ? ["", ":"] : [`\n${margin}${INDENT}`, ": "];
  let members = "";
  for (const { key, value } of row) {
    if (value === undefined) continue;
    const json = typeof value === "string" ? quote(value) : typeof value === "object" ? toJson(value) : value;
    members += `${members && ","}${before}${quote(key)}${colon}${json}`;
  }
  return margin === undefined ? `{${members}}` : `{${members}\n${margin}}`;
}

const FLUSH_CHARACTERS = 1 << 16;

/** Prints the rows of one command: lines of text, or one JSON array. */
export class RowPrinter {
  readonly #style: Style;
  readonly #write: (text: string) => void;
  #pending = "";
  count = 0;

  constructor(style: Style, write: (text: string) => void) {
    this.#style = style;
    this.#write = write;
  }

  add(row: Row): void {
    const { json, pretty, oneline } = this.#style;
    if (!json) this.#pending += rowToText(row, oneline);
    else if (pretty) this.#pending += `${this.count ? "," : "["}\n${INDENT}${rowToJson(row, INDENT)}`;
    else this.#pending += `${this.count ? "," : "["}${rowToJson(row)}${oneline ? "" : "\n"}`;
    this.count++;
    if (this.#pending.length >= FLUSH_CHARACTERS) this.#flush();
  }

  end(): void {
    if (this.#style.json) this.#pending += this.count === 0 ? "[]\n" : this.#style.pretty ? "\n]\n" : "]\n";
    this.#flush();
  }

  #flush(): void {
    const text = this.#pending;
    this.#pending = "";
    if (text) this.#write(text);
  }
}
