// Lines of styled text, measured in terminal cells.
import { printable } from "../../base/text/escape.ts";
import { displayWidth, padToWidth } from "../../base/text/width.ts";

const STYLES = { title: "1", heading: "7", faint: "2", good: "32", warning: "33", bad: "1;31", graph: "36" } as const;
export type Style = keyof typeof STYLES;

export interface Span {
  text: string;
  style?: Style;
}

export type Line = Span[];

/** The only way that text enters a line, so that no name from outside can move the cursor. */
export function span(text: string, style?: Style): Span {
  return { text: printable(text), style };
}

/** At most `width` cells of `text`, ending in `~` if it is cut. */
export function shorten(text: string, width: number): string {
  if (displayWidth(text) <= width) return text;
  let kept = "";
  for (const character of text) {
    if (displayWidth(kept + character) >= width) break;
    kept += character;
  }
  return width > 0 ? `${kept}~` : "";
}

/** Exactly `width` cells. */
export function fit(text: string, width: number, align: "left" | "right" = "left"): string {
  return padToWidth(shorten(text, width), width, align);
}

/** The line as text for a terminal of this width, with no escape sequence unless `withStyles`. */
export function paint(line: Line, width: number, withStyles: boolean): string {
  let painted = "", room = width;
  for (const { text, style } of line) {
    const kept = text.trim() === "" ? text.slice(0, room) : shorten(text, room);
    room -= displayWidth(kept);
    painted += withStyles && style && kept ? `\x1b[${STYLES[style]}m${kept}\x1b[0m` : kept;
    if (kept !== text) break;
  }
  return painted.trimEnd();
}
