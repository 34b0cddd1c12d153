// The library's sentences are written for the command line, and the page has none of its options.

/** The sentences that can reach the page and that have a better wording there. */
const REWORDINGS: readonly [RegExp, string][] = [
  [/; each has its `error`\./, "; the filter `malformed` lists them."],
  [/`decode (--[a-z]+)`/g, "`rdmamon decode $1`"],
  [/give a longer --window, or a recording/, "open a recording"],
  [/Try a later --at,/, "Try a later moment,"],
  [/Name each part with --from, or their folder,/, "Open the parts together,"],
  [/Choose one with --host NAME, or run/, "Open the files of one host, or run"],
  [/If it is hns, say so with --driver hns\./, "If it is hns, `rdmamon context --driver hns` decodes them."],
];

/** A sentence, with the commands in backticks that it holds. */
const SENTENCE = /(?:`[^`]*`|[^.`]|\.(?=\S))+(?:\.|$)\s*/g;

function namesOption(sentence: string): boolean {
  return /(^|\s)--[a-z]/.test(sentence.replace(/`[^`]*`/g, ""));
}

function reword(text: string): string {
  return REWORDINGS.reduce((text, [pattern, wording]) => text.replace(pattern, wording), text);
}

/** A finding's advice is often about the next run on the host, so its options stay, and are said to be such. */
export function adviceInPageTerms(advice: string): string {
  const reworded = reword(advice);
  return namesOption(reworded) ? `${reworded} (Options are for the command line.)` : reworded;
}

/**
 * An error or a remark as the page says it. Other advice to give an option is left out, unless it is part of a whole
 * command to run. The first sentence always stays, since it states the problem.
 */
export function inPageTerms(text: string): string {
  return reword(text).replace(SENTENCE, (sentence, at: number) => at > 0 && namesOption(sentence) ? "" : sentence)
    .trimEnd();
}
