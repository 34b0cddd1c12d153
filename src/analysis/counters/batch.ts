// Counters as they were read, before they have meanings.
import { memoize } from "../../base/memoize.ts";
import { memoizeList } from "./memoize-list.ts";
import type { Counter, Group } from "./types.ts";

/** What a counter is called. One object stands for it in every sample, so that lists of them compare quickly. */
export type CounterName = Pick<Counter, "id" | "group" | "name" | "netdev">;

/** Counters of one port that were read at one time. */
export interface Batch {
  /** From `sharedKeys`. */
  keys: readonly CounterName[];
  values: readonly (bigint | undefined)[];
  /** By index, why a value is missing. */
  errors: ReadonlyMap<number, string> | undefined;
  clock: number;
  /** It holds only for the driver's counters. */
  maxAge: number | undefined;
  readTime: number | undefined;
}

const keysOf = memoize((name: string): Record<Group, CounterName> => {
  const key = (group: Group): CounterName => ({ id: `${group}/${name}`, group, name, netdev: undefined });
  return { pma: key("pma"), pma_ext: key("pma_ext"), driver: key("driver"), cm: key("cm"), netdev: key("netdev") };
});

export function counterKey(group: Group, name: string): CounterName {
  return keysOf(name)[group];
}

/** The one array that stands for these keys in every sample. */
export const sharedKeys: (keys: readonly CounterName[]) => readonly CounterName[] = memoizeList((keys) => keys);

export function batchOf(keys: readonly CounterName[], values: Batch["values"], clock: number): Batch {
  return { keys: sharedKeys(keys), values, errors: undefined, clock, maxAge: undefined, readTime: undefined };
}
