import { printable } from "./escape.ts";

export type CsvCell = string | number | bigint | boolean | null | undefined;

/** Text that a spreadsheet would run as a formula gets an apostrophe before it. An unknown value is empty. */
function csvCell(cell: CsvCell): string {
  if (typeof cell !== "string") return String(cell ?? "");
  const text = printable(cell).replace(/^(?=\s*[=+\-@])/, "'");
  return /[",;]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

export function csvLine(cells: readonly CsvCell[]): string {
  return `${cells.map(csvCell).join(",")}\n`;
}
