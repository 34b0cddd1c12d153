// The counters of the Ethernet adapter under a port.
import { hasCode } from "../../base/errors.ts";
import { memoize } from "../../base/memoize.ts";
import type { NetdevCounter } from "../../sources/network.ts";
import type { Reading, Source } from "../../sources/source.ts";
import { type Batch, batchOf, type CounterName } from "./batch.ts";
import { counterListOf } from "./join.ts";
import type { Counter, PortSample } from "./types.ts";

const keysOfAdapter = memoize((_adapter: string): Map<string, CounterName> => new Map());

/** `rx_pfc_frames_prio3`, or `rx_crc_errors`. */
export function nameWithPriority({ name, priority }: { name: string; priority?: number }): string {
  return priority === undefined ? name : `${name}_prio${priority}`;
}

/** The names that a threshold can give a counter, the most specific first. */
export function thresholdNamesOf({ name, netdev }: Pick<Counter, "name" | "netdev">): string[] {
  return netdev ? [nameWithPriority(netdev), netdev.name] : [name];
}

export function countsPauseStorms({ netdev }: Pick<Counter, "netdev">): boolean {
  return netdev?.name === "pause_storm_warnings" || netdev?.name === "pause_storm_errors";
}

/** Under a bond of several adapters, it is named like `eth0/rx_pfc_frames_prio3`. */
function keyOf(adapter: string, isOneOfSeveral: boolean, { name, priority }: NetdevCounter): CounterName {
  const fullName = `${isOneOfSeveral ? `${adapter}/` : ""}${nameWithPriority({ name, priority })}`;
  const keys = keysOfAdapter(adapter);
  if (!keys.has(fullName)) {
    // The id always has the adapter, so that the counts of two adapters are never compared.
    const id = `netdev/${adapter}/${name}/${priority ?? ""}`;
    keys.set(fullName, { id, group: "netdev", name: fullName, netdev: { adapter, name, priority } });
  }
  return keys.get(fullName)!;
}

/** Undefined if the netdev cannot be seen from here, or has no such counters. */
export async function adapterCounters(source: Source, netdev: string): Promise<Reading<Batch> | undefined> {
  try {
    const { value: adapters, time, clock } = await source.network.counters(netdev);
    const keys: CounterName[] = [];
    const values: bigint[] = [];
    for (const { adapter, counters } of adapters) {
      for (const counter of counters) {
        keys.push(keyOf(adapter, adapters.length > 1, counter));
        values.push(counter.value);
      }
    }
    // A recording does not repeat an empty reading, so its time must not count.
    return keys.length > 0 ? { value: batchOf(keys, values, clock), time, clock } : undefined;
  } catch (error) {
    // The netdev is in another network namespace, as is usual where pods share an adapter.
    if (hasCode(error, "not_found")) return undefined;
    throw error;
  }
}

/**
 * Several ports can lie on one adapter, as Soft-RoCE on a VLAN beside the adapter's own port does. The first of them
 * keeps its counters, with an adapter's own ports before those in software, so that each is counted once.
 */
export function supersedeSharedAdapters(ports: readonly PortSample[]): void {
  const adaptersOf = (port: PortSample): string[] => counterListOf(port)?.layout.adapters ?? [];
  const ethernet = ports.filter((port) => adaptersOf(port).length > 0);
  const adapters = ethernet.flatMap(adaptersOf);
  if (new Set(adapters).size === adapters.length) return;
  const owners = new Map<string, PortSample>();
  for (const port of ethernet.sort((a, b) => Number(a.isSoftware ?? false) - Number(b.isSoftware ?? false))) {
    for (const counter of port.counters) {
      if (!counter.netdev) continue;
      const owner = owners.get(counter.netdev.adapter);
      if (!owner) owners.set(counter.netdev.adapter, port);
      else if (owner !== port) counter.supersededBy = `${owner.device}/ports/${owner.port}/${counter.id}`;
    }
  }
}
