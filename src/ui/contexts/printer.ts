import type { ContextDiff } from "../../analysis/contexts/diff.ts";
import type { ListedContext } from "../../analysis/contexts/listed.ts";
import { toJson } from "../../base/text/json.ts";
import { contextForJson, diffForJson } from "./json.ts";
import { MLX5_CAVEAT } from "./phrases.ts";
import { formatContext, formatDiff } from "./text.ts";

export interface ContextStyle {
  json: boolean;
  pretty: boolean;
  /** Text also shows the fields that are zero, and mlx5's segments. */
  showsAll: boolean;
}

/** Prints the contexts or the differences of one command: paragraphs of text, or one JSON array. */
export class ContextPrinter {
  readonly #style: ContextStyle;
  readonly #write: (text: string) => void;
  #hasMlx5 = false;
  count = 0;
  /** How many fitted no layout. */
  undecoded = 0;

  constructor(style: ContextStyle, write: (text: string) => void) {
    this.#style = style;
    this.#write = write;
  }

  addContext(listed: ListedContext): void {
    if (listed.context.error !== undefined) this.undecoded++;
    this.#add(
      listed,
      this.#style.json ? this.#json(contextForJson(listed)) : formatContext(listed, this.#style.showsAll),
    );
  }

  addDiff(diff: ContextDiff, seconds?: number): void {
    if (diff.status === "unknown" || (diff.after ?? diff.before)!.context.error !== undefined) this.undecoded++;
    this.#add(
      (diff.after ?? diff.before)!,
      this.#style.json ? this.#json(diffForJson(diff, seconds)) : formatDiff(diff, seconds),
    );
  }

  end(): void {
    if (this.#style.json) this.#write(this.count === 0 ? "[]\n" : "\n]\n");
    else if (this.#hasMlx5) this.#write(`\n${MLX5_CAVEAT}\n`);
  }

  #json(value: object): string {
    return toJson(value, this.#style.pretty ? 2 : 0);
  }

  #add({ context }: ListedContext, text: string): void {
    this.#hasMlx5 ||= context.layout?.driver === "mlx5";
    const [opening, separator] = this.#style.json ? ["[\n", ",\n"] : ["", "\n"];
    this.#write((this.count === 0 ? opening : separator) + text);
    this.count++;
  }
}
