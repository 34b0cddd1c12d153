// Lines of styled text, measured in terminal cells.
import { printable } from "../../base/text/escape.ts";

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

const NO_WIDTH = /[\p{Mn}\p{Me}\p{Cf}]/u;
const DOUBLE_WIDTH = /[\p{sc=Han}\p{sc=Hangul}\p{Emoji_Presentation}\u3000-\u30ff\uff01-\uff60]/u;

function cellsOf(character: string): number {
  if (character < "\u0300") return 1;
  return NO_WIDTH.test(character) ? 0 : DOUBLE_WIDTH.test(character) ? 2 : 1;
}

export function widthOf(text: string): number {
  let width = 0;
  for (const character of text) width += cellsOf(character);
  return width;
}

/** At most `width` cells of `text`, ending in `~` if it is cut. */
export function shorten(text: string, width: number): string {
  if (widthOf(text) <= width) return text;
  let kept = "", used = 0;
  for (const character of text) {
    if ((used += cellsOf(character)) >= width) break;
    kept += character;
  }
  return width > 0 ? `${kept}~` : "";
}

/** Exactly `width` cells. */
export function fit(text: string, width: number, align: "left" | "right" = "left"): string {
  const kept = shorten(text, width), padding = " ".repeat(Math.max(0, width - widthOf(kept)));
  return align === "left" ? kept + padding : padding + kept;
}

/** The line as text for a terminal of this width, with no escape sequence unless `withStyles`. */
export function paint(line: Line, width: number, withStyles: boolean): string {
  let painted = "", room = width;
  for (const { text, style } of line) {
    const kept = text.trim() === "" ? text.slice(0, room) : shorten(text, room);
    room -= widthOf(kept);
    painted += withStyles && style && kept ? `\x1b[${STYLES[style]}m${kept}\x1b[0m` : kept;
    if (kept !== text) break;
  }
  return painted.trimEnd();
}
