// A worker answers the page only between tasks, so a long job must yield to the event loop now and then.

const MAX_TURN_MS = 8;
const SLICE_SIZE = 1024 * 1024, CHUNK_SIZE = 64 * 1024;

let turnStart = 0;

export function isTurnOver(): boolean {
  return performance.now() - turnStart > MAX_TURN_MS;
}

/** Unlike a timer, a message is not delayed in a background tab. */
export async function nextTurn(): Promise<void> {
  const { port1, port2 } = new MessageChannel();
  await new Promise((resolve) => {
    port1.onmessage = resolve;
    port2.postMessage(0);
  });
  port1.close();
  turnStart = performance.now();
}

/** A file's bytes, with the share of it that has been handed out so far. */
export async function* readBlob(file: Blob, onProgress?: (share: number) => void): AsyncGenerator<Uint8Array> {
  for (let start = 0; start < file.size; start += SLICE_SIZE) {
    const slice = new Uint8Array(await file.slice(start, start + SLICE_SIZE).arrayBuffer());
    for (let at = 0; at < slice.length; at += CHUNK_SIZE) {
      onProgress?.((start + at) / file.size);
      yield slice.subarray(at, at + CHUNK_SIZE);
      if (isTurnOver()) await nextTurn();
    }
  }
}

/** Calls `act` at once the first time, and then at most ten times a second. */
export function throttled<Args extends unknown[]>(act: (...args: Args) => void): (...args: Args) => void {
  let last = -Infinity;
  return (...args) => {
    if (performance.now() - last < 100) return;
    last = performance.now();
    act(...args);
  };
}
