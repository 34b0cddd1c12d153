// Lets a stream be read a second time, as long as the first reading has not gone far.
import type { Chunks } from "./chunks.ts";

const MAX_KEPT_BYTES = 64 * 1024 * 1024;

export interface Rereadable {
  /** A reading from the start. Ending it early leaves the stream open. */
  first(): Chunks;
  /** The whole stream from its start, or undefined if the first reading took over 64 MiB. */
  again(): Chunks | undefined;
}

/** A generator that has thrown seems merely to have ended, so a second reading would miss the failure. */
function repeatingFailure(iterator: AsyncIterator<Uint8Array>): AsyncIterator<Uint8Array> {
  let failure: Promise<IteratorResult<Uint8Array>> | undefined;
  return {
    next: () => failure ?? iterator.next().catch((error) => failure = Promise.reject(error)),
    return: iterator.return?.bind(iterator),
  };
}

export function rereadable(input: Chunks): Rereadable {
  const iterator = repeatingFailure(input[Symbol.asyncIterator]());
  let kept: Uint8Array[] | undefined = [];
  let size = 0;
  async function* first(): AsyncGenerator<Uint8Array> {
    yield* [...kept ?? []];
    for (let next = await iterator.next(); !next.done; next = await iterator.next()) {
      size += next.value.length;
      if (size > MAX_KEPT_BYTES) kept = undefined;
      kept?.push(next.value.slice());
      yield next.value;
    }
  }
  async function* again(start: Uint8Array[]): AsyncGenerator<Uint8Array> {
    yield* start.splice(0);
    yield* { [Symbol.asyncIterator]: () => iterator };
  }
  return { first, again: () => kept && again(kept) };
}
