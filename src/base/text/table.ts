import { printable } from "./escape.ts";
import { displayWidth, padToWidth } from "./width.ts";

/** Lines up rows in columns two spaces apart. `align` has an `l` or `r` for each column; cells are made printable. */
export function formatTable(rows: readonly (readonly string[])[], align: string = "", indent: string = ""): string {
  const cells = rows.map((row) => row.map(printable));
  const widths: number[] = [];
  for (const row of cells) {
    for (const [column, cell] of row.entries()) widths[column] = Math.max(widths[column] ?? 0, displayWidth(cell));
  }
  const pad = (cell: string, column: number): string =>
    padToWidth(cell, widths[column], align[column] === "r" ? "right" : "left");
  return cells.map((row) => `${(indent + row.map(pad).join("  ")).trimEnd()}\n`).join("");
}
