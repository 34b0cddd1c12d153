import type { SysfsFiles } from "../source.ts";

/** After this many equal listings in a row, the folders are listed only once in this many readings. */
const SETTLED_LISTINGS = 8;

/** What was found in a device's folders. */
export interface Listed {
  paths: readonly string[];
  /** The folders that exist but cannot be listed, with why. */
  failures: ReadonlyMap<string, string>;
}

function isSame(a: Listed, b: Listed): boolean {
  const hasFailures = a.failures.size > 0 || b.failures.size > 0;
  return !hasFailures && a.paths.length === b.paths.length && a.paths.every((path, i) => path === b.paths[i]);
}

function hasPortFile(files: SysfsFiles): boolean {
  for (const path in files) if (typeof files[path] === "string" && path.startsWith("ports/")) return true;
  return false;
}

/** A device's folders fill while it is set up and then stay as they are, and listing them costs as much as reading. */
export class Listing {
  readonly #list: () => Listed;
  #last: Listed | undefined;
  #unchanged = 0;

  constructor(list: () => Listed) {
    this.#list = list;
  }

  /** Reads what is listed. `read` gets the same object for as long as nothing changes. */
  async read(read: (listed: Listed) => Promise<SysfsFiles>): Promise<SysfsFiles> {
    this.#unchanged++;
    const isSettled = this.#unchanged > SETTLED_LISTINGS && this.#unchanged % SETTLED_LISTINGS !== 0;
    const listed = isSettled ? this.#last! : this.#listAgain();
    const files = await read(listed);
    // The old listing would hide a `ports/` that has just become unreadable.
    if (!isSettled || hasPortFile(files)) return files;
    const fresh = this.#listAgain();
    return fresh === listed ? files : read(fresh);
  }

  #listAgain(): Listed {
    const listed = this.#list();
    if (this.#last && isSame(this.#last, listed)) return this.#last;
    this.#unchanged = 0;
    return this.#last = listed;
  }
}
