/** Edits between two words, where swapping neighbours counts as one. */
function distance(a: string, b: string): number {
  const rows = [Array.from({ length: b.length + 1 }, (_, j) => j)];
  for (let i = 1; i <= a.length; i++) {
    const row = rows[i] = [i];
    for (let j = 1; j <= b.length; j++) {
      row[j] = Math.min(row[j - 1] + 1, rows[i - 1][j] + 1, rows[i - 1][j - 1] + Number(a[i - 1] !== b[j - 1]));
      if (i > 1 && j > 1 && a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1]) {
        row[j] = Math.min(row[j], rows[i - 2][j - 2] + 1);
      }
    }
  }
  return rows[a.length][b.length];
}

/** ` Did you mean "link"?` for the choice nearest to a mistyped word, or "" if none is near. */
export function didYouMean(word: string, choices: Iterable<string>): string {
  const typed = word.toLowerCase().slice(0, 64);
  let best = "", bestDistance = Math.max(2, typed.length / 3) + 0.5;
  for (const choice of choices) {
    const lower = choice.toLowerCase();
    const edits = typed.length > 2 && lower.startsWith(typed) ? 1 : distance(typed, lower);
    if (edits < bestDistance && edits < typed.length) [best, bestDistance] = [choice, edits];
  }
  return best && ` Did you mean "${best}"?`;
}
