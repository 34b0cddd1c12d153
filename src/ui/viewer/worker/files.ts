import { type CsvCell, csvLine } from "../../../base/text/csv.ts";
import { isTurnOver, nextTurn } from "./turns.ts";

const PART_LENGTH = 1024 * 1024;

/** Hands the text to the browser in parts, since a string cannot hold the largest exports. */
async function toBlob(texts: Iterable<string> | AsyncIterable<string>, type: string): Promise<Blob> {
  const parts: Blob[] = [];
  let part = "";
  for await (const text of texts) {
    part += text;
    if (part.length < PART_LENGTH) continue;
    parts.push(new Blob([part]));
    part = "";
    if (isTurnOver()) await nextTurn();
  }
  return new Blob([...parts, part], { type });
}

/** An array with one element a line. */
export function jsonFile(elements: Iterable<string> | AsyncIterable<string>): Promise<Blob> {
  async function* texts(): AsyncGenerator<string> {
    let separator = "\n";
    yield "[";
    for await (const element of elements) {
      yield separator + element;
      separator = ",\n";
    }
    yield "\n]\n";
  }
  return toBlob(texts(), "application/json");
}

export function csvFile<Item>(
  keys: string[],
  items: Iterable<Item>,
  cellsOf: (item: Item) => CsvCell[],
): Promise<Blob> {
  function* lines(): Generator<string> {
    yield csvLine(keys);
    for (const item of items) yield csvLine(cellsOf(item));
  }
  return toBlob(lines(), "text/csv");
}
