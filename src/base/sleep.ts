/** `setTimeout` fires at once for anything longer. */
const MAX_TIMER_MS = 2 ** 31 - 1;

/** Returns early if `signal` aborts. It always lets signals and timers run. */
export async function sleep(milliseconds: number, signal?: AbortSignal): Promise<void> {
  const end = performance.now() + milliseconds;
  do {
    if (signal?.aborted) return;
    await new Promise<void>((resolve) => {
      const wake = (): void => {
        clearTimeout(timer);
        signal?.removeEventListener("abort", wake);
        resolve();
      };
      const timer = setTimeout(wake, Math.max(0, Math.min(end - performance.now(), MAX_TIMER_MS)));
      signal?.addEventListener("abort", wake);
    });
  } while (end - performance.now() >= 1);
}
