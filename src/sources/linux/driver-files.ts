// Reads files that a driver answers, so that one that hangs or keeps failing costs only itself.
import type { SysfsFiles } from "../source.ts";
import { type BatchReader, UNREAD } from "./batch-reader.ts";
import { TIMED_OUT, within } from "./clock.ts";
import { codeOf, readText } from "./files.ts";

const PATIENCE_MILLISECONDS = 1000;
/** Each read that hangs holds a thread. With this many, it is the device that hangs, and the rest are not tried. */
const MOST_HANGING = 2;
/** When a folder's first files all fail, as on a restricted function, the rest are not tried. */
const MOST_FAILING = 4;
const FIRST_PAUSE_MILLISECONDS = 5000;
const LONGEST_PAUSE_MILLISECONDS = 600_000;
/** A device that held up the others in the worker stays out of it for this long. */
const SLOW_MILLISECONDS = 60_000;
const HANGS = { error: "ETIMEDOUT" };

interface Failure {
  error: string;
  pause: number;
  until: number;
}

/** One set of files, read again and again. */
export class DriverFiles {
  readonly #folder: string;
  readonly #backsOff: boolean;
  readonly #batches: BatchReader;
  #paths: readonly string[] = [];
  /** Those of them that were read last time. Only they are trusted to the worker. */
  #sound: readonly string[] = [];
  #slowUntil = 0;
  readonly #hanging = new Set<string>();
  readonly #failures = new Map<string, Failure>();

  /** `backsOff` is for counters: each failed query of the firmware writes to the kernel's log. */
  constructor(folder: string, backsOff: boolean, batches: BatchReader) {
    this.#batches = batches;
    this.#folder = folder;
    this.#backsOff = backsOff;
  }

  /** Leaves out the files that do not exist. */
  async read(paths: readonly string[]): Promise<SysfsFiles> {
    const sound = paths === this.#paths ? this.#sound : [], texts = await this.#readBatch(sound);
    const files: SysfsFiles = {};
    let unread = paths.length;
    texts.forEach((text, i) => {
      if (text === UNREAD) return;
      files[sound[i]] = text;
      unread--;
    });
    if (unread === 0) return files;
    const all = await this.#readRest(paths, files);
    this.#paths = paths;
    this.#sound = paths.filter((path) => typeof all[path] === "string");
    return all;
  }

  async #readBatch(paths: readonly string[]): Promise<string[]> {
    if (paths.length === 0 || this.#hanging.size > 0 || performance.now() < this.#slowUntil) return [];
    const texts = await this.#batches.read(this.#folder, paths);
    if (texts === "slow") this.#slowUntil = performance.now() + SLOW_MILLISECONDS;
    return Array.isArray(texts) ? texts : [];
  }

  /** One file after another. */
  async #readRest(paths: readonly string[], known: SysfsFiles): Promise<SysfsFiles> {
    const files: SysfsFiles = {};
    let folder = "", failures: { error: string }[] | undefined;
    for (const path of paths) {
      const parent = path.slice(0, path.lastIndexOf("/") + 1);
      if (parent !== folder) [folder, failures] = [parent, this.#backsOff ? [] : undefined];
      const value = known[path] ?? failures?.[MOST_FAILING - 1] ?? this.#excuse(path) ?? await this.#readInTime(path);
      if (typeof value === "string") failures = undefined;
      else if (value.error === "ENOENT") continue;
      else failures?.push(value);
      files[path] = value;
    }
    return files;
  }

  async #readInTime(path: string): Promise<SysfsFiles[string]> {
    const reading = this.#readOne(path), value = await within(PATIENCE_MILLISECONDS, reading);
    if (value !== TIMED_OUT) return value;
    this.#hanging.add(path);
    reading.then(() => this.#hanging.delete(path));
    return HANGS;
  }

  #excuse(path: string): { error: string } | undefined {
    if (this.#hanging.size >= MOST_HANGING || this.#hanging.has(path)) return HANGS;
    const failure = this.#failures.get(path);
    return failure && performance.now() < failure.until ? { error: failure.error } : undefined;
  }

  async #readOne(path: string): Promise<SysfsFiles[string]> {
    try {
      const text = await readText(`${this.#folder}/${path}`);
      this.#failures.delete(path);
      return text;
    } catch (cause) {
      const error = codeOf(cause), last = this.#failures.get(path);
      // These two mean that the device is going, and one that takes its name deserves a fresh start.
      if (this.#backsOff && error !== "ENOENT" && error !== "ENODEV") {
        const pause = last ? Math.min(2 * last.pause, LONGEST_PAUSE_MILLISECONDS) : FIRST_PAUSE_MILLISECONDS;
        this.#failures.set(path, { error, pause, until: performance.now() + pause });
      }
      return { error };
    }
  }
}
