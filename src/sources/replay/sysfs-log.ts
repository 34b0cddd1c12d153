import type { SysfsNote } from "../recording/notes.ts";
import type { Reading, Stamp, SysfsFiles } from "../source.ts";

/**
 * One part of one device's sysfs, through the notes that change it. The files are put together only when asked for,
 * since seeking passes many notes. A reading that was handed out is never changed.
 */
export class SysfsLog {
  /** Undefined until a note has given every file, and again after a note was lost. */
  #files: SysfsFiles | undefined;
  /** The changes that are not yet in `#files`. A removed file is undefined. */
  readonly #changes = new Map<string, SysfsFiles[string] | undefined>();
  #stamp: Stamp = { time: 0, clock: 0 };
  #took: number | undefined;

  add({ took, files, changed, removed }: SysfsNote, stamp: Stamp): void {
    if (files) {
      this.#files = files;
      this.#changes.clear();
    }
    if (!this.#files) return;
    for (const path in changed) this.#changes.set(path, changed[path]);
    for (const path of removed ?? []) this.#changes.set(path, undefined);
    this.#stamp = stamp;
    this.#took = took;
  }

  /** After a lost note, any file may have an old value. */
  invalidate(): void {
    this.#files = undefined;
  }

  reading(): Reading<SysfsFiles> | undefined {
    if (!this.#files) return undefined;
    if (this.#changes.size > 0) {
      const files = { ...this.#files };
      for (const [path, value] of this.#changes) {
        if (value === undefined) delete files[path];
        else files[path] = value;
      }
      this.#files = files;
      this.#changes.clear();
    }
    return { time: this.#stamp.time, clock: this.#stamp.clock, value: this.#files, took: this.#took };
  }
}
