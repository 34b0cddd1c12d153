// The counters of the Ethernet adapter under a port.
import { hasCode } from "../../base/errors.ts";
import { memoize } from "../../base/memoize.ts";
import type { NetdevCounter } from "../../sources/network.ts";
import type { Reading, Source } from "../../sources/source.ts";
import type { CounterName, RawCounter } from "./join.ts";

const keysOfAdapter = memoize((_adapter: string): Map<string, CounterName> => new Map());

/** Named like `rx_pfc_frames_prio3`, and under a bond of several adapters like `eth0/rx_pfc_frames_prio3`. */
function keyOf(adapter: string, isOneOfSeveral: boolean, { name, priority }: NetdevCounter): CounterName {
  const fullName = `${isOneOfSeveral ? `${adapter}/` : ""}${name}${priority === undefined ? "" : `_prio${priority}`}`;
  const keys = keysOfAdapter(adapter);
  if (!keys.has(fullName)) {
    // The id always has the adapter, so that the counts of two adapters are never compared.
    const id = `netdev/${adapter}/${name}/${priority ?? ""}`;
    keys.set(fullName, { id, group: "netdev", name: fullName, netdev: { adapter, name, priority } });
  }
  return keys.get(fullName)!;
}

/** Undefined if the netdev cannot be seen from here. */
export async function adapterCounters(source: Source, netdev: string): Promise<Reading<RawCounter[]> | undefined> {
  try {
    const { value: adapters, time, clock } = await source.network.counters(netdev);
    const counters = adapters.flatMap(({ adapter, counters }) =>
      counters.map((counter): RawCounter => ({
        key: keyOf(adapter, adapters.length > 1, counter),
        value: counter.value,
        clock,
      }))
    );
    return { value: counters, time, clock };
  } catch (error) {
    // The netdev is in another network namespace, as is usual where pods share an adapter.
    if (hasCode(error, "not_found")) return undefined;
    throw error;
  }
}
