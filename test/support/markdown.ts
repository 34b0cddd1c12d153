import { readFileSync } from "node:fs";

/** The fenced blocks of a page, each with the text block that follows it directly as its `output`. */
export function codeBlocks(page, language) {
  const text = readFileSync(new URL(`../../${page}`, import.meta.url), "utf8");
  const blocks = [...text.matchAll(/^```(\w*)\n(.*?)^```\n(?:\n```text\n(.*?)^```\n)?/gms)];
  return blocks.filter((block) => block[1] === language).map(([, , code, output]) => ({ code, output }));
}
