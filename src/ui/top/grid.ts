import { displayWidth } from "../../base/text/width.ts";
import { fit, type Line, type Span, span } from "./line.ts";

export interface Column<Row> {
  heading: string;
  cell(row: Row, width: number): Span;
  align?: "right";
  /** Keeps the layout still while the numbers change. */
  least?: number;
  /** For text from outside, which may be cut to this width when the screen is too narrow. */
  shrinksTo?: number;
  /** Left out when the screen is too narrow: the highest number first. */
  optional?: number;
  /** Takes the room that is left, from `least` up to this. */
  growsTo?: number;
}

const GAP = 2;

interface Sized<Row> {
  column: Column<Row>;
  width: number;
}

function size<Row>(columns: readonly Column<Row>[], rows: readonly Row[], screenWidth: number): Sized<Row>[] {
  let sized = columns.map((column) => {
    const least = Math.max(column.least ?? 0, displayWidth(column.heading));
    const widest = (most: number, row: Row): number => Math.max(most, displayWidth(column.cell(row, least).text));
    return { column, width: rows.reduce(widest, least) };
  });
  const room = (): number => screenWidth + GAP - sized.reduce((sum, { width }) => sum + width + GAP, 0);
  const shrinkable = (): number =>
    sized.reduce((sum, { column, width }) => sum + Math.max(0, width - (column.shrinksTo ?? width)), 0);
  while (room() + shrinkable() < 0 && sized.some(({ column }) => column.optional)) {
    const rank = Math.max(...sized.map(({ column }) => column.optional ?? 0));
    sized = sized.filter(({ column }) => column.optional !== rank);
  }
  for (const entry of sized.toReversed()) {
    const { shrinksTo = entry.width, growsTo = entry.width } = entry.column;
    entry.width = Math.min(Math.max(entry.width + room(), Math.min(shrinksTo, entry.width)), growsTo);
  }
  return sized;
}

/** A heading bar and a line for each of `shown`, in columns that suit all of `rows` and fit the width. */
export function grid<Row>(
  columns: readonly Column<Row>[],
  rows: readonly Row[],
  shown: readonly Row[],
  screenWidth: number,
): Line[] {
  const sized = size(columns, rows, screenWidth), gap = " ".repeat(GAP);
  const headings = sized.map(({ column, width }) => fit(column.heading, width, column.align)).join(gap);
  const lineOf = (row: Row): Line =>
    sized.flatMap(({ column, width }, i) => {
      const { text, style } = column.cell(row, width);
      return [...i > 0 ? [span(gap)] : [], { text: fit(text, width, column.align), style }];
    });
  return [bar(headings, screenWidth), ...shown.map(lineOf)];
}

/** A heading across the whole width. */
export function bar(text: string, width: number): Line {
  const heading = span(text, "heading");
  return [Number.isFinite(width) ? { ...heading, text: fit(heading.text, width) } : heading];
}
