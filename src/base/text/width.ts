// Text measured in terminal cells, where a Chinese character takes two and an accent none.
import displayWidth from "fast-string-width";

export { displayWidth };

/** Adds spaces to make `text` at least `width` cells wide. */
export function padToWidth(text: string, width: number, align: "left" | "right" = "left"): string {
  const padding = " ".repeat(Math.max(0, width - displayWidth(text)));
  return align === "left" ? text + padding : padding + text;
}
