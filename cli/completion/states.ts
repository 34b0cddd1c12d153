import type { Place } from "./usage.ts";

/** The places with a word that can be reached without typing anything. */
function wordsAfter(places: readonly Place[]): Place[] {
  const seen = new Set<Place>(), found: Place[] = [];
  const visit = (place: Place): void => {
    if (seen.has(place)) return;
    seen.add(place);
    if (place.word) found.push(place);
    else place.next.forEach(visit);
  };
  for (const place of places) place.next.forEach(visit);
  return found;
}

/**
 * The graph as a table simple enough for a shell to walk. States count from 1, the start. Each is a line of
 * `WORD:NEXT` moves: keywords first, then placeholders, which all lead to the same state.
 */
export function stateTable(start: Place): string[] {
  const placeNumbers = new Map<Place, number>(), stateNumbers = new Map<string, number>(), states: Place[][] = [];
  function stateAfter(places: readonly Place[]): number {
    const choices = wordsAfter(places);
    for (const place of choices) if (!placeNumbers.has(place)) placeNumbers.set(place, placeNumbers.size);
    const key = choices.map((place) => placeNumbers.get(place)).sort().join();
    if (!stateNumbers.has(key)) stateNumbers.set(key, states.push(choices));
    return stateNumbers.get(key)!;
  }

  stateAfter([start]);
  const lines: string[] = [];
  // `states` grows while it is walked.
  for (const choices of states) {
    const placeholders = choices.filter(({ word }) => word!.startsWith("@"));
    const words = new Set(
      [...choices.filter((place) => !placeholders.includes(place)), ...placeholders].map(({ word }) => word!),
    );
    const move = (word: string): number =>
      stateAfter(word.startsWith("@") ? placeholders : choices.filter((place) => place.word === word));
    lines.push([...words].map((word) => `${word}:${move(word)}`).join(" "));
  }
  return lines;
}
