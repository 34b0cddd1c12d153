import { readdirSync, readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

export const inCheckout = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));

/** The fenced blocks of a page, each with the text block that follows it directly as its `output`. */
export function codeBlocks(page, language) {
  const text = readFileSync(inCheckout(page), "utf8");
  const blocks = [...text.matchAll(/^```(\w*)\n(.*?)^```\n(?:\n```text\n(.*?)^```\n)?/gms)];
  return blocks.filter((block) => block[1] === language).map(([, , code, output]) => ({ code, output }));
}

export const PAGES = [
  "README.md",
  ...readdirSync(inCheckout("docs")).filter((name) => name.endsWith(".md")).map((name) => `docs/${name}`),
];

/** The arguments of each `rdmamon` line in a shell block, without what the shell would take for itself. */
export function commandsIn(code) {
  return [...code.matchAll(/(?:^|\| )rdmamon (.*?)(?: +[#>|].*)?$/gm)].map(([, words]) => words.split(/ +/));
}
