import type { RdmaState } from "../state.ts";
import type { Source } from "./source.ts";

export function stateOf(source: Source): RdmaState {
  return {
    system: () => source.system(),
    devices: () => source.devices(),
    port: (device, port) => source.port(device, port),
    async counters(device, port): ReturnType<RdmaState["counters"]> {
      const { value: rows, ...stamp } = await source.portCounters(device, port);
      const value = new Map<string, bigint>();
      for (const { stat_hwcounter_entry_name: name, stat_hwcounter_entry_value: count } of rows) {
        if (name !== undefined && count !== undefined) value.set(name, count);
      }
      return { ...stamp, value };
    },
    resources: (kind, device, query) => source.resources(kind, device, query),
    processName: async (pid) => (await source.processes([pid])).get(pid)?.name,
  };
}
