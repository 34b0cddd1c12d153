export function sleep(milliseconds: number): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}

/** Polls until `probe` gives something truthy, and returns that. The default limit allows for a busy emulator. */
export async function waitFor<T>(
  what: string | (() => string),
  probe: () => T | Promise<T>,
  timeoutSeconds = 60,
): Promise<NonNullable<T>> {
  const deadline = performance.now() + timeoutSeconds * 1000;
  for (;;) {
    const isLastTry = performance.now() > deadline;
    const found = await probe();
    if (found) return found;
    if (isLastTry) throw new Error(`waited ${timeoutSeconds} s for ${typeof what === "string" ? what : what()}`);
    await sleep(100);
  }
}

/** Rejects if `work` has not settled in time. The work itself goes on. */
export async function within<T>(seconds: number, what: string, work: T | Promise<T>): Promise<T> {
  let timer;
  const late = new Promise<never>((_, reject) => {
    timer = setTimeout(() => reject(new Error(`${what} took more than ${seconds} s`)), seconds * 1000);
  });
  try {
    return await Promise.race([work, late]);
  } finally {
    clearTimeout(timer);
  }
}
