/** After this many equal listings in a row, only every so-many-th reading lists again. */
const SETTLED = 8;

/** A device's folders fill while it is set up and then stay as they are, and listing them costs as much as reading. */
export class Listing {
  readonly #list: () => string[];
  #paths: readonly string[] = [];
  #unchanged = 0;

  constructor(list: () => string[]) {
    this.#list = list;
  }

  /** The same array for as long as nothing changes. */
  paths(): readonly string[] {
    if (++this.#unchanged > SETTLED && this.#unchanged % SETTLED !== 0) return this.#paths;
    const paths = this.#list();
    if (paths.length !== this.#paths.length || paths.some((path, i) => path !== this.#paths[i])) {
      this.#paths = paths;
      this.#unchanged = 0;
    }
    return this.#paths;
  }
}
