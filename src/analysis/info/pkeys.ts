import type { SysfsFiles } from "../../sources/source.ts";
import { textOf } from "../counters/sysfs-values.ts";

export interface PartitionKey {
  index: number;
  /** Such as `0xffff`. */
  pkey: string;
  /** Two limited members of a partition cannot talk to each other. */
  membership: "full" | "limited";
}

const FULL_MEMBER_BIT = 0x8000;

/** The entries in use of a port's P_Key table, from the `hardware` part of sysfs. */
export function pkeysIn(files: SysfsFiles, port: number): PartitionKey[] {
  const folder = `ports/${port}/pkeys/`;
  const keys: PartitionKey[] = [];
  for (const path of Object.keys(files).filter((path) => path.startsWith(folder))) {
    const index = Number(path.slice(folder.length));
    const pkey = textOf(files, path) ?? "";
    if (!Number.isInteger(index) || !/^0x[\da-f]{4}$/i.test(pkey)) continue;
    keys.push({ index, pkey, membership: Number(pkey) & FULL_MEMBER_BIT ? "full" : "limited" });
  }
  return keys.sort((a, b) => a.index - b.index);
}
