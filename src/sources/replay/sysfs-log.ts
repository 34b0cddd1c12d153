import type { SysfsNote } from "../recording/notes.ts";
import type { Reading, Stamp, SysfsFiles } from "../source.ts";

/** One part of one device's sysfs, through the notes that change it. A reading that was handed out is never changed. */
export class SysfsLog {
  /** Undefined until a note has given every file, and again after a note was lost. */
  #files: SysfsFiles | undefined;
  /** Whether a reading has `#files`, so that the next change must go to a copy. */
  #isShared = false;
  #stamp: Stamp = { time: 0, clock: 0 };
  #took: number | undefined;

  add({ took, files, changed, removed }: SysfsNote, stamp: Stamp): void {
    if (files) {
      this.#files = files;
      this.#isShared = true;
    }
    if (!this.#files) return;
    if (changed || removed) {
      const own = this.#files = this.#isShared ? { ...this.#files } : this.#files;
      this.#isShared = false;
      for (const path in changed) own[path] = changed[path];
      for (const path of removed ?? []) delete own[path];
    }
    this.#stamp = stamp;
    this.#took = took;
  }

  /** After a lost note, any file may have an old value. */
  invalidate(): void {
    this.#files = undefined;
  }

  reading(): Reading<SysfsFiles> | undefined {
    if (!this.#files) return undefined;
    this.#isShared = true;
    return { time: this.#stamp.time, clock: this.#stamp.clock, value: this.#files, took: this.#took };
  }
}
