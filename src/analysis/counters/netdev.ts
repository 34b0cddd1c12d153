// The counters of the Ethernet adapter under a port.
import { hasCode } from "../../base/errors.ts";
import type { Reading, Source } from "../../sources/source.ts";
import type { RawCounter } from "./join.ts";

/** Named like `rx_pfc_frames_prio3`, and under a bond of several adapters like `eth0/rx_pfc_frames_prio3`. */
export async function adapterCounters(source: Source, netdev: string): Promise<Reading<RawCounter[]> | undefined> {
  try {
    const { value: adapters, time, clock } = await source.network.counters(netdev);
    const counters = adapters.flatMap(({ adapter, counters }) => {
      const prefix = adapters.length > 1 ? `${adapter}/` : "";
      return counters.map(({ name, priority, value }): RawCounter => {
        const suffix = priority === undefined ? "" : `_prio${priority}`;
        return { group: "netdev", name: prefix + name + suffix, value, clock, netdev: { adapter, name, priority } };
      });
    });
    return { value: counters, time, clock };
  } catch (error) {
    // The netdev is in another network namespace, as is usual where pods share an adapter.
    if (hasCode(error, "not_found")) return undefined;
    throw error;
  }
}
