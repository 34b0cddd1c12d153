/** Without the full block, which would touch the row above. */
export const BLOCKS = "▁▂▃▄▅▆▇";
export const ASCII_BLOCKS = "_.-=+*#";

/**
 * The last `width` values, scaled to the greatest of them, with the latest at the right. The lowest mark is kept for
 * zero, and a value that is unknown leaves a gap.
 */
export function sparkline(values: readonly (number | undefined)[], width: number, marks: string): string {
  const shown = values.slice(-width), peak = Math.max(...shown.map((value) => value ?? 0));
  const markOf = (value: number | undefined): string =>
    value === undefined ? " " : marks[value > 0 ? Math.ceil(value / peak * (marks.length - 1)) : 0];
  return shown.map(markOf).join("").padStart(width);
}
