import { compareSeverity, type Finding } from "../verdict/finding.ts";

/** Things such as cgroups come and go without end, so only this many findings are kept. */
const MAX_FINDINGS = 1000;

interface Kept {
  finding: Finding;
  size: number;
}

function compareKept(a: Kept, b: Kept): number {
  return compareSeverity(a.finding.severity, b.finding.severity) || b.size - a.size;
}

/** For a fact that judges every sample: keeps each finding as it was at its worst, and when it was seen. */
export class WorstFindings {
  readonly #byKey = new Map<string, Kept>();

  get findings(): Finding[] {
    return [...this.#byKey.values()].map(({ finding }) => finding);
  }

  /** `key` tells findings apart. Of two with the same severity, the one with the greater `size` is worse. */
  add(key: string, finding: Finding, size: number, time: number): void {
    const earlier = this.#byKey.get(key);
    const worst = earlier && compareKept(earlier, { finding, size }) < 0 ? earlier : { finding, size };
    const first = earlier?.finding.first ?? time;
    this.#byKey.set(key, { size: worst.size, finding: { ...worst.finding, first, last: time } });
    if (this.#byKey.size <= MAX_FINDINGS) return;
    const [mildest] = [...this.#byKey].reduce((a, b) => compareKept(a[1], b[1]) > 0 ? a : b);
    this.#byKey.delete(mildest);
  }
}
