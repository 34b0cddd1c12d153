/** Keeps a hostile capture from filling memory with invented numbers. */
const MAX_KEYS = 1024;

/** How often each key was seen. */
export class Counts {
  readonly #counts = new Map<string, number>();

  add(key: string | number): void {
    const name = this.#counts.size < MAX_KEYS || this.#counts.has(String(key)) ? String(key) : "other";
    this.#counts.set(name, (this.#counts.get(name) ?? 0) + 1);
  }

  toRecord(): Record<string, number> {
    return Object.fromEntries(this.#counts);
  }
}
