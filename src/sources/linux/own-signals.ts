// The signals that whoever started this process wanted it to ignore. Every command loads this, so it imports nothing.

const SIGNAL_NUMBERS = { SIGHUP: 1, SIGINT: 2, SIGQUIT: 3, SIGTERM: 15 } as const;

export type IgnorableSignal = keyof typeof SIGNAL_NUMBERS;

function readFromProc(): IgnorableSignal[] {
  let status: string;
  try {
    status = Deno.readTextFileSync("/proc/self/status");
  } catch {
    // Without /proc nothing tells, and signals get their usual meaning.
    return [];
  }
  const mask = BigInt(`0x${/^SigIgn:\s*([\da-f]+)/m.exec(status)?.[1] ?? 0}`);
  const signals = Object.keys(SIGNAL_NUMBERS) as IgnorableSignal[];
  return signals.filter((signal) => (mask >> BigInt(SIGNAL_NUMBERS[signal] - 1) & 1n) === 1n);
}

let ignored: readonly IgnorableSignal[] = [];

/**
 * Call this once, before installing a signal handler, which overwrites the fact.
 *
 * Node.js resets every signal before a program runs. All that is left of nohup there is that the output goes to no
 * terminal, and taking that for nohup kills no job.
 */
export function noteIgnoredSignals(writesToTerminal: boolean): void {
  if ("Deno" in globalThis) ignored = readFromProc();
  else ignored = writesToTerminal ? [] : ["SIGHUP"];
}

/** What `noteIgnoredSignals` found. */
export function inheritedIgnoredSignals(): readonly IgnorableSignal[] {
  return ignored;
}
