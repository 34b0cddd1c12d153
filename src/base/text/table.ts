import { printable } from "./escape.ts";

/** Lines up rows in columns two spaces apart. `align` has an `l` or `r` for each column; cells are made printable. */
export function formatTable(rows: readonly (readonly string[])[], align: string = "", indent: string = ""): string {
  const cells = rows.map((row) => row.map(printable));
  const widths: number[] = [];
  for (const row of cells) row.forEach((cell, i) => widths[i] = Math.max(widths[i] ?? 0, cell.length));
  const pad = (cell: string, i: number): string => align[i] === "r" ? cell.padStart(widths[i]) : cell.padEnd(widths[i]);
  return cells.map((row) => `${(indent + row.map(pad).join("  ")).trimEnd()}\n`).join("");
}
