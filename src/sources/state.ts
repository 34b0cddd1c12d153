// The public face of a `Source`: the part of it that is kept for good.
import type { NldevAttributes } from "../protocol/generated/nldev.ts";
import type { Device, Reading, ResourceKind, ResourceQuery, Source } from "./source.ts";

/**
 * The RDMA state of a host, live or from a capture. A method rejects with an `RdmamonError`: `kernel` for an error that
 * the kernel gave, `not_found` for a device that has gone, `not_recorded` for what a capture does not show.
 */
export interface RdmaState {
  /** The reply to `SYS_GET`. */
  system(): Promise<NldevAttributes>;
  /** In order of index. */
  devices(): Promise<Device[]>;
  /** The reply to `PORT_GET`: state, netdev, LID and so on. */
  port(device: Device, port: number): Promise<Reading<NldevAttributes>>;
  /** The driver's counters, by name. */
  counters(device: Device, port: number): Promise<Reading<Map<string, bigint>>>;
  /** Each row once: those without a port first, then by port, then as the kernel sent them. */
  resources(kind: ResourceKind, device: Device, query?: ResourceQuery): Promise<Reading<NldevAttributes[]>>;
  /** The name of a row's `res_pid`, where it is known. */
  processName(pid: number): Promise<string | undefined>;
}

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
