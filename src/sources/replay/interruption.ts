// A file is read without ever waiting, so a replay must make room for Ctrl-C itself.
import { RdmamonError } from "../../base/errors.ts";

const MAX_BUSY_MS = 100;

let lastTurn = 0;

/** Now and then, lets the event loop take a turn, in which it delivers signals and runs timers. */
export async function letSignalsIn(): Promise<void> {
  if (Math.abs(Date.now() - lastTurn) < MAX_BUSY_MS) return;
  await new Promise((resolve) => setTimeout(resolve, 0));
  lastTurn = Date.now();
}

export class ReplayInterrupted extends RdmamonError {
  constructor() {
    super("io", "The replay was interrupted before the end of the capture, so the answer is incomplete.");
  }
}

/** The result of `promise`, or undefined as soon as `signal` aborts. */
export function unlessAborted<Value>(promise: Promise<Value>, signal?: AbortSignal): Promise<Value | undefined> {
  if (!signal) return promise;
  return new Promise((resolve, reject) => {
    const onAbort = (): void => resolve(undefined);
    signal.addEventListener("abort", onAbort, { once: true });
    promise.then(resolve, reject).finally(() => signal.removeEventListener("abort", onAbort));
    if (signal.aborted) onAbort();
  });
}
