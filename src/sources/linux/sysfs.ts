// The devices under class/infiniband.
import { RdmamonError } from "../../base/errors.ts";
import { deviceGone, HOW_TO_GET_A_DEVICE } from "../failures.ts";
import type { SysfsFiles, SysfsPart } from "../source.ts";
import { BatchReader } from "./batch-reader.ts";
import { codeOf, exists, isOnSysfs, list, namesIn } from "./files.ts";
import { partReader } from "./sysfs-parts.ts";

interface PartReader {
  read(): Promise<SysfsFiles>;
  /** Callers share a reading that is under way. */
  current?: Promise<SysfsFiles>;
}

export class Sysfs {
  readonly #root: string;
  readonly #batches = new BatchReader();
  readonly #readers = new Map<string, Partial<Record<SysfsPart, PartReader>>>();

  constructor(root: string) {
    this.#root = root;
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
    for (const name of this.#readers.keys()) if (!names.includes(name)) this.#readers.delete(name);
    return names;
  }

  read(name: string, part: SysfsPart): Promise<SysfsFiles> {
    const folder = `${this.#root}/class/infiniband/${name}`, parts = this.#readers.get(name) ?? {};
    if (name.includes("/")) return Promise.reject(deviceGone(name));
    this.#readers.set(name, parts);
    const reader = parts[part] ??= { read: partReader(this.#root, name, part, this.#batches) };
    return reader.current ??= reader.read().then((files) => {
      if (!exists(folder)) throw deviceGone(name);
      return files;
    }).finally(() => reader.current = undefined);
  }

  close(): void {
    this.#batches.close();
  }
}
