import editDistance from "leven";

const MAX_WORD_LENGTH = 64;

/** ` Did you mean "link"?` for the choice nearest to a mistyped word, or "" if none is near. */
export function didYouMean(word: string, choices: Iterable<string>): string {
  const typed = word.toLowerCase().slice(0, MAX_WORD_LENGTH);
  let best = "";
  let bestDistance = Math.max(2, typed.length / 3) + 0.5;
  for (const choice of choices) {
    const edits = distanceTo(typed, choice.toLowerCase());
    if (edits >= bestDistance || edits >= typed.length) continue;
    best = choice;
    bestDistance = edits;
  }
  return best && ` Did you mean "${best}"?`;
}

/** The start of a word counts as one edit, and so do two swapped letters, which the library counts as two. */
function distanceTo(typed: string, choice: string): number {
  if (typed.length > 2 && choice.startsWith(typed)) return 1;
  const edits = editDistance(typed, choice);
  const hasSameLetters = edits === 2 && [...typed].sort().join("") === [...choice].sort().join("");
  return hasSameLetters ? 1 : edits;
}
