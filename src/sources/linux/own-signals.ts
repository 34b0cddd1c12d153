// The signals that whoever started this process wanted it to ignore. Every command loads this, so it imports nothing.

const SIGNAL_NUMBERS = { SIGHUP: 1, SIGINT: 2, SIGQUIT: 3, SIGTERM: 15 } as const;

export type IgnorableSignal = keyof typeof SIGNAL_NUMBERS;

/** The signals in one of the masks of /proc/self/status, such as `SigIgn`. */
function signalsIn(status: string, field: string): IgnorableSignal[] {
  const mask = BigInt(`0x${new RegExp(`^${field}:\\s*([\\da-f]+)`, "m").exec(status)?.[1] ?? 0}`);
  const signals = Object.keys(SIGNAL_NUMBERS) as IgnorableSignal[];
  return signals.filter((signal) => (mask >> BigInt(SIGNAL_NUMBERS[signal] - 1) & 1n) === 1n);
}

/** Undefined if the runtime has already put its own handlers in their place. */
function readFromProc(): IgnorableSignal[] | undefined {
  let status: string;
  try {
    status = Deno.readTextFileSync("/proc/self/status");
  } catch {
    // Without /proc nothing tells, and signals get their usual meaning.
    return [];
  }
  return signalsIn(status, "SigCgt").includes("SIGHUP") ? undefined : signalsIn(status, "SigIgn");
}

let ignored: readonly IgnorableSignal[] = [];

/**
 * Call this once, as early as can be. Half a second after it starts, Deno installs handlers, which overwrite the fact.
 *
 * Node.js resets every signal before a program runs. All that is left of nohup there, or after a slow start of Deno, is
 * that the output goes to no terminal, and taking that for nohup kills no job.
 */
export function noteIgnoredSignals(writesToTerminal: () => boolean): void {
  const known = "Deno" in globalThis ? readFromProc() : undefined;
  ignored = known ?? (writesToTerminal() ? [] : ["SIGHUP"]);
}

/** What `noteIgnoredSignals` found. */
export function inheritedIgnoredSignals(): readonly IgnorableSignal[] {
  return ignored;
}
