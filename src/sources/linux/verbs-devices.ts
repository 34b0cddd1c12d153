// The `verbs` part of a device: its uverbs character device, and whether this process can open it.
import type { SysfsFiles } from "../source.ts";
import { codeOf, list, readTextNow, whyNotOpenable } from "./files.ts";

/** Each device would otherwise read every other's entry again. */
const LISTING_LIFETIME_MS = 1000;

/** By RDMA device, the name of its uverbs device; or why there is no list. */
type VerbsListing = Map<string, string> | { error: string };

/** A host's /dev has a node for every device. A container's has only those that it was given. */
function hasHostDevFolder(): boolean {
  const types = [...(readTextNow("/proc/self/mounts") ?? "").matchAll(/^\S+ \/dev (\S+) /gm)];
  return types.at(-1)?.[1] === "devtmpfs";
}

export class VerbsDevices {
  readonly #folder: string;
  readonly #dev: string | undefined;
  #cached: { listing: VerbsListing; until: number } | undefined;

  /** Without `dev`, nothing is said about device nodes. */
  constructor(sysfs: string, dev: string | undefined) {
    this.#folder = `${sysfs}/class/infiniband_verbs`;
    this.#dev = dev;
  }

  /**
   * `uverbs` is such as `uverbs0`, or empty if the device has none, or why class/infiniband_verbs cannot be listed.
   * On this host, `dev` is `host` or `private`, and `open` is `ok` or why the node cannot be opened.
   */
  read(device: string): SysfsFiles {
    const listing = this.#listing(device);
    const uverbs = listing instanceof Map ? listing.get(device) ?? "" : listing;
    if (this.#dev === undefined) return { uverbs };
    const files = { uverbs, dev: hasHostDevFolder() ? "host" : "private" };
    return typeof uverbs === "string" && uverbs !== "" ? { ...files, open: this.#tryToOpen(uverbs) } : files;
  }

  /** A device that the cached list lacks may be new or renamed. */
  #listing(device: string): VerbsListing {
    const { listing, until = -Infinity } = this.#cached ?? {};
    if (listing instanceof Map && listing.has(device) && performance.now() < until) return listing;
    this.#cached = { listing: this.#list(), until: performance.now() + LISTING_LIFETIME_MS };
    return this.#cached.listing;
  }

  #list(): VerbsListing {
    try {
      const names = list(this.#folder).filter((name) => /^uverbs\d+$/.test(name));
      return new Map(names.map((name) => [readTextNow(`${this.#folder}/${name}/ibdev`) ?? "", name]));
    } catch (error) {
      return { error: codeOf(error) };
    }
  }

  /** Opening makes no verbs context, and unlike a look at the mode it also meets a device cgroup's ban. */
  #tryToOpen(uverbs: string): SysfsFiles[string] {
    const error = whyNotOpenable(`${this.#dev}/infiniband/${uverbs}`);
    if (error === undefined) return "ok";
    // libibverbs then looks for the node by its numbers.
    const numbers = readTextNow(`${this.#folder}/${uverbs}/dev`);
    return numbers !== undefined && whyNotOpenable(`${this.#dev}/char/${numbers}`) === undefined ? "ok" : { error };
  }
}
