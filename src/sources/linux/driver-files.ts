// Reads files that a driver answers, so that one that hangs or keeps failing costs only itself.
import type { SysfsFiles } from "../source.ts";
import { BatchReader } from "./batch-reader.ts";
import { TIMED_OUT, within } from "./clock.ts";
import { codeOf, toText } from "./files.ts";
import { ReadPool } from "./read-pool.ts";
import { UNREAD } from "./read-worker-protocol.ts";
import type { ReadWorkers } from "./read-workers.ts";

const READ_TIMEOUT_MS = 1000;
/** Each read that hangs holds a thread. With this many, it is the device that hangs, and the rest are not tried. */
const MAX_HUNG_READS = 2;
/** When a group's first files all fail, as on a restricted function, the rest of the group is not tried. */
const MAX_GROUP_FAILURES = 4;
const FIRST_BACKOFF_MS = 5000;
const MAX_BACKOFF_MS = 600_000;
/** A device that held up the others in a batch is read file by file for this long. */
const SLOW_DEVICE_MS = 60_000;
const TRAFFIC_COUNTER = /data|packets|pkts|bytes|octets/i;

type FileValue = SysfsFiles[string];

const HUNG: FileValue = { error: "ETIMEDOUT" };

interface Backoff {
  error: string;
  milliseconds: number;
  until: number;
}

/** The threads that all the devices of one source share. */
export interface ReadThreads {
  batches: BatchReader;
  pool: ReadPool;
}

export function readThreads(workers: ReadWorkers): ReadThreads {
  return { batches: new BatchReader(workers), pool: new ReadPool(workers, READ_TIMEOUT_MS) };
}

/** Files that fail together. Firmware can refuse a folder's error counters and still give its traffic counters. */
function groupOf(path: string): string {
  const nameAt = path.lastIndexOf("/") + 1;
  return `${path.slice(0, nameAt)}${TRAFFIC_COUNTER.test(path.slice(nameAt)) ? "traffic" : "other"}`;
}

/** The files of one device, read again and again. */
export class DriverFiles {
  readonly #folder: string;
  readonly #backsOff: boolean;
  readonly #threads: ReadThreads;
  #hasBeenRead = false;
  #slowUntil = 0;
  /** The paths whose last read failed, which stay out of batches. */
  readonly #failed = new Set<string>();
  readonly #hung = new Set<string>();
  readonly #backoffs = new Map<string, Backoff>();

  /** `backsOff` is for counters: each failed query of the firmware writes to the kernel's log. */
  constructor(folder: string, backsOff: boolean, threads: ReadThreads) {
    this.#threads = threads;
    this.#folder = folder;
    this.#backsOff = backsOff;
  }

  /** Leaves out the files that do not exist. */
  async read(paths: readonly string[]): Promise<SysfsFiles> {
    const batch = this.#failed.size === 0 ? paths : paths.filter((path) => !this.#failed.has(path));
    const texts = await this.#readBatch(batch);
    const files: SysfsFiles = {};
    let unread = paths.length;
    texts.forEach((text, i) => {
      if (text === UNREAD) return;
      files[batch[i]] = text;
      unread--;
    });
    const all = unread === 0 ? files : await this.#readRest(paths, files);
    this.#hasBeenRead = true;
    return all;
  }

  async #readBatch(paths: readonly string[]): Promise<string[]> {
    const { batches } = this.#threads;
    // Where one device has hung, a new one may too, and would hold up every batch behind it.
    const isSuspect = this.#hung.size > 0 || batches.hasMetSlowBatch && !this.#hasBeenRead;
    if (paths.length === 0 || isSuspect || performance.now() < this.#slowUntil) return [];
    const texts = await batches.read(this.#folder, paths);
    if (texts === "slow") this.#slowUntil = performance.now() + SLOW_DEVICE_MS;
    return Array.isArray(texts) ? texts : [];
  }

  /** Reads what `known` lacks, one file after another. */
  async #readRest(paths: readonly string[], known: SysfsFiles): Promise<SysfsFiles> {
    const files: SysfsFiles = {};
    const workingGroups = new Set<string>();
    const failuresByGroup = new Map<string, FileValue[]>();
    for (const path of paths) {
      const group = groupOf(path);
      const failures = failuresByGroup.get(group) ?? [];
      const isRefused = this.#backsOff && failures.length >= MAX_GROUP_FAILURES && !workingGroups.has(group);
      const value = known[path] ?? (isRefused ? failures.at(-1)! : await this.#readOne(path));
      if (typeof value === "string") {
        workingGroups.add(group);
        this.#failed.delete(path);
      } else {
        this.#failed.add(path);
        if (value.error === "ENOENT") continue;
        failures.push(value);
        failuresByGroup.set(group, failures);
      }
      files[path] = value;
    }
    return files;
  }

  async #readOne(path: string): Promise<FileValue> {
    if (this.#hung.size >= MAX_HUNG_READS || this.#hung.has(path)) return HUNG;
    const backoff = this.#backoffs.get(path);
    if (backoff && performance.now() < backoff.until) return { error: backoff.error };
    const started = await this.#threads.pool.start(`${this.#folder}/${path}`);
    if (!started) return HUNG;
    const reading = this.#finishRead(path, started.bytes);
    const value = await within(READ_TIMEOUT_MS, reading);
    if (value !== TIMED_OUT) return value;
    this.#hung.add(path);
    reading.then(() => this.#hung.delete(path));
    return HUNG;
  }

  async #finishRead(path: string, bytes: Promise<Uint8Array>): Promise<FileValue> {
    try {
      const text = toText(await bytes);
      this.#backoffs.delete(path);
      return text;
    } catch (cause) {
      const error = codeOf(cause);
      // These two mean that the device is going, and one that takes its name deserves a fresh start.
      if (this.#backsOff && error !== "ENOENT" && error !== "ENODEV") this.#backOff(path, error);
      return { error };
    }
  }

  #backOff(path: string, error: string): void {
    const last = this.#backoffs.get(path);
    const milliseconds = last ? Math.min(2 * last.milliseconds, MAX_BACKOFF_MS) : FIRST_BACKOFF_MS;
    this.#backoffs.set(path, { error, milliseconds, until: performance.now() + milliseconds });
  }
}
