// Hands out stand-ins, always the same for the same original, and counts what is dropped.
import { formatGid, isIpv4Gid, parseGid } from "../../base/text/address.ts";
import { AddressStandIns } from "./addresses.ts";
import { DEVICE_NAME, NETDEV_NAME } from "./harmless.ts";
import { requireRoom } from "./limits.ts";

/** Each kind of name, as the report calls it, and what its stand-ins begin with. */
const NAME_PREFIXES = {
  "host names": "host",
  "process names": "process",
  "device names": "device",
  "netdev names": "netdev",
  "device descriptions": "description",
  "driver and module names": "module",
  "models and versions of an unknown form": "model",
  "cgroup and service names": "group",
} as const;

export type NameKind = keyof typeof NAME_PREFIXES;
export type NumberKind =
  | "job IDs"
  | "user IDs"
  | "pod and container IDs"
  | "partition keys"
  | "vendor keys"
  | "boot IDs";

/** Takes text from a recording. It returns what may be written in its place, or undefined to drop it. */
export type TextRule = (text: string, standIns: StandIns) => string | undefined;

const PKEY_FULL_MEMBER = 0x8000;
const DEFAULT_PARTITION = 0x7fff;

export class StandIns {
  readonly addresses: AddressStandIns = new AddressStandIns();
  readonly #numbers = new Map<NameKind | NumberKind, Map<string, number>>();
  readonly #dropped = new Map<string, number>();
  readonly #hostSuffix = Math.floor(Math.random() * 2 ** 24).toString(16).padStart(6, "0");

  /** 1 for the first original of its kind, 2 for the second, and so on. */
  number(kind: NameKind | NumberKind, original: string): number {
    const numbers = this.#numbers.get(kind) ?? new Map<string, number>();
    this.#numbers.set(kind, numbers);
    if (!numbers.has(original)) {
      requireRoom(numbers, kind);
      numbers.set(original, numbers.size + 1);
    }
    return numbers.get(original)!;
  }

  /** Such as `process3`. Empty text and text that `harmless` matches stay as they are. */
  name(kind: NameKind, original: string, harmless?: RegExp): string {
    if (original === "" || harmless?.test(original)) return original;
    return `${NAME_PREFIXES[kind]}${this.number(kind, original)}`;
  }

  /** Such as `host1-3fa9c2`. Without the random part, the extracts of two hosts would be replayed as one host's. */
  host(name: string): string {
    return `${this.name("host names", name)}-${this.#hostSuffix}`;
  }

  device(name: string): string {
    return this.name("device names", name, DEVICE_NAME);
  }

  netdev(name: string): string {
    return this.name("netdev names", name, NETDEV_NAME);
  }

  /** An IP address or a GID in its shortest form. Returns undefined for any other text. */
  address(text: string): string | undefined {
    const gid = parseGid(text);
    if (!gid) return undefined;
    const standIn = formatGid(this.addresses.gid(gid));
    return isIpv4Gid(gid) && text.includes(":") ? `::ffff:${standIn}` : standIn;
  }

  /** Keeps the default partition, and whether the member is a full one. */
  pkey(pkey: number): number {
    const partition = pkey & DEFAULT_PARTITION;
    if (partition === 0 || partition === DEFAULT_PARTITION) return pkey;
    return pkey & PKEY_FULL_MEMBER | this.number("partition keys", `${partition}`);
  }

  /** `what` is in the plural, and holds no text from the recording. Returns undefined, for a rule to pass on. */
  drop(what: string): undefined {
    this.#dropped.set(what, (this.#dropped.get(what) ?? 0) + 1);
    return undefined;
  }

  /** How many different originals of each kind got a stand-in. */
  replaced(): Record<string, number> {
    const counts: [string, number][] = [...this.#numbers].map(([kind, numbers]) => [kind, numbers.size]);
    counts.push(["IP addresses and GIDs", this.addresses.addressCount], ["GUIDs and MACs", this.addresses.guidCount]);
    return Object.fromEntries(counts.filter(([, count]) => count > 0));
  }

  /** How many values of each kind were dropped. */
  dropped(): Record<string, number> {
    return Object.fromEntries(this.#dropped);
  }
}

/** Keeps text that `pattern` matches, and drops any other. */
export function keepIf(pattern: RegExp): TextRule {
  return (text) => pattern.test(text) ? text : undefined;
}

/** Keeps text that `harmless` matches, and replaces any other. */
export function standInUnless(kind: NameKind, harmless?: RegExp): TextRule {
  return (text, standIns) => standIns.name(kind, text, harmless);
}

export const DEVICE: TextRule = (text, standIns) => standIns.device(text);
export const NETDEV: TextRule = (text, standIns) => standIns.netdev(text);
