/** What a process that runs suites hands back, through a file that outlives a crash. */
export interface Tally {
  passed: number;
  failed: number;
  /** One line for each place to look. */
  failures: string[];
  finished: boolean;
}

export function emptyTally(): Tally {
  return { passed: 0, failed: 0, failures: [], finished: false };
}

export function readTally(path: string): Tally {
  try {
    return JSON.parse(Deno.readTextFileSync(path));
  } catch {
    return emptyTally();
  }
}

export function writeTally(path: string, tally: Tally): void {
  Deno.writeTextFileSync(path, JSON.stringify(tally));
}
