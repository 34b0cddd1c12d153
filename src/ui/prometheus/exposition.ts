// Prometheus's text format, version 0.0.4.
import { printable } from "../../base/text/escape.ts";

export const CONTENT_TYPE: string = "text/plain; version=0.0.4; charset=utf-8";

/** A name that ends in `_total` is a counter, and any other a gauge. */
export interface Metric {
  name: string;
  help: string;
}

const PLAIN = /^[\w ./:-]*$/;

/** Labels as they stand between the braces. To Prometheus an empty one is the same as none. */
export function labels(values: Record<string, string | number | null | undefined>): string {
  let text = "";
  for (const name in values) {
    const value = values[name]?.toString();
    if (value === undefined) continue;
    text += `${text && ","}${name}="${PLAIN.test(value) ? value : printable(value).replace(/[\\"]/g, "\\$&")}"`;
  }
  return text;
}

/** Collects series in any order, and writes those of each metric together. */
export class Exposition {
  readonly #families: Map<string, string[]> = new Map();

  /** Leaves out a series whose value is unknown. */
  add({ name, help }: Metric, labelText: string, value: number | bigint | boolean | undefined): void {
    if (value === undefined) return;
    let lines = this.#families.get(name);
    if (!lines) {
      lines = [`# HELP ${name} ${help}\n# TYPE ${name} ${name.endsWith("_total") ? "counter" : "gauge"}\n`];
      this.#families.set(name, lines);
    }
    lines.push(`${name}${labelText && `{${labelText}}`} ${typeof value === "boolean" ? Number(value) : value}\n`);
  }

  text(): string {
    return Array.from(this.#families.values(), (lines) => lines.join("")).join("");
  }
}
