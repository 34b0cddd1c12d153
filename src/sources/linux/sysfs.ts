// The devices under class/infiniband.
import { RdmamonError } from "../../base/errors.ts";
import { deviceGone, HOW_TO_GET_A_DEVICE } from "../failures.ts";
import type { SysfsFiles, SysfsPart, SysfsQuery } from "../source.ts";
import { readThreads } from "./driver-files.ts";
import { codeOf, exists, isOnSysfs, list, namesIn } from "./files.ts";
import { ReadWorkers } from "./read-workers.ts";
import { type PartReader, partReader } from "./sysfs-parts.ts";
import { VerbsDevices } from "./verbs-devices.ts";

interface SharedReader {
  read: PartReader;
  /** Callers with the same query share a reading that is under way. */
  current?: { query: string; files: Promise<SysfsFiles> };
}

export class Sysfs {
  readonly #root: string;
  readonly #workers = new ReadWorkers();
  readonly #threads = readThreads(this.#workers);
  readonly #verbs: VerbsDevices;
  readonly #readers = new Map<string, Partial<Record<SysfsPart, SharedReader>>>();

  constructor(root: string) {
    this.#root = root;
    // This machine's /dev says nothing about a tree that comes from elsewhere.
    this.#verbs = new VerbsDevices(root, root === "/sys" ? "/dev" : undefined);
  }

  /** Whether these are saved devices, which must not be taken for this host's of the same names. */
  async isCopy(): Promise<boolean> {
    return namesIn(`${this.#root}/class/infiniband`).length > 0 && !await isOnSysfs(this.#root);
  }

  devices(): string[] {
    const folder = `${this.#root}/class/infiniband`;
    let names: string[];
    try {
      names = list(folder);
    } catch (error) {
      const message = codeOf(error) === "ENOENT"
        ? `There is no ${folder}, so no RDMA driver is loaded. ${HOW_TO_GET_A_DEVICE}`
        : `Cannot read ${folder} (${codeOf(error)}). Check its owner and mode; Deno needs --allow-all for /sys.`;
      throw new RdmamonError("unavailable", message, { cause: error });
    }
    const present = new Set(names);
    for (const name of this.#readers.keys()) if (!present.has(name)) this.#readers.delete(name);
    return names;
  }

  async read(name: string, part: SysfsPart, query: SysfsQuery): Promise<SysfsFiles> {
    if (name.includes("/")) throw deviceGone(name);
    const parts = this.#readers.get(name) ?? {};
    this.#readers.set(name, parts);
    const reader = parts[part] ??= { read: this.#partReader(name, part) };
    const key = JSON.stringify(query);
    while (reader.current && reader.current.query !== key) await Promise.allSettled([reader.current.files]);
    reader.current ??= { query: key, files: reader.read(query).finally(() => reader.current = undefined) };
    const files = await reader.current.files;
    if (!exists(`${this.#root}/class/infiniband/${name}`)) throw deviceGone(name);
    return files;
  }

  #partReader(name: string, part: SysfsPart): PartReader {
    if (part === "verbs") return () => Promise.resolve(this.#verbs.read(name));
    return partReader(this.#root, name, part, this.#threads);
  }

  /** What the user should know about the readings so far. */
  remarks(): string[] {
    const { failure } = this.#workers;
    return failure
      ? [`Reading sysfs is slower than it should be, since a worker thread failed: ${failure.message}`]
      : [];
  }

  close(): void {
    this.#workers.close();
  }
}
