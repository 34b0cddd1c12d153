import { displayWidth } from "./width.ts";

/** Breaks `text` between words into lines of at most `width`. The first starts with `first`, the others with `later`. */
export function wrap(text: string, width: number, first: string = "", later: string = first): string {
  const [start, ...words] = text.split(" ");
  const lines = [first + start];
  for (const word of words) {
    if (displayWidth(`${lines.at(-1)} ${word}`) > width) lines.push(later + word);
    else lines[lines.length - 1] += ` ${word}`;
  }
  return lines.map((line) => `${line}\n`).join("");
}
