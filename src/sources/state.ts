// The public face of a `Source`: the part of it that is kept for good. It checks its arguments and copies its answers.
import { RdmamonError } from "../base/errors.ts";
import type { NldevAttributes } from "../protocol/generated/nldev.ts";
import { RESOURCE_KINDS, RESOURCE_SPECS } from "./resources.ts";
import type { Device, Reading, ResourceKind, ResourceQuery, Source } from "./source.ts";

/**
 * The RDMA state of a host, live or from a capture. A method rejects with an `RdmamonError`: `invalid` for a wrong
 * argument, `kernel` for an error that the kernel gave, `not_found` for a device that has gone, `not_recorded` for what
 * a capture does not show. Each answer is the caller's own, and can be changed.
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

/** The questions that `RdmaState` is built on. */
export type StateSource = Pick<Source, "system" | "devices" | "port" | "portCounters" | "resources" | "processes">;

function invalid(message: string): RdmamonError {
  return new RdmamonError("invalid", message);
}

function isUint32(value: unknown): value is number {
  return typeof value === "number" && Number.isInteger(value) && value >= 0 && value < 2 ** 32;
}

function checkNumber(value: unknown, what: string): void {
  if (!isUint32(value)) throw invalid(`${what} must be a whole number from 0 to 2^32 - 1.`);
}

function checkDevice(device: unknown): void {
  const { index, name, ports } = (device ?? {}) as Partial<Device>;
  if (isUint32(index) && typeof name === "string" && Array.isArray(ports)) return;
  throw invalid("A device must be one of the objects that devices() returns, not its name or its index.");
}

function checkPort(device: Device, port: unknown): void {
  checkDevice(device);
  checkNumber(port, "A port");
}

function checkResourceQuery(kind: ResourceKind, query: unknown): void {
  if (!RESOURCE_KINDS.includes(kind)) {
    throw invalid(`The kind of resource must be one of ${RESOURCE_KINDS.join(", ")}.`);
  }
  if (query === undefined) return;
  if (typeof query !== "object" || query === null) throw invalid("A query must be an object, such as { port: 1 }.");
  const { port, id, raw } = query as ResourceQuery;
  if (port !== undefined && port !== null) checkNumber(port, "A query's port");
  if (id !== undefined) checkNumber(id, "A query's id");
  if (raw && !RESOURCE_SPECS[kind].rawCommand) {
    throw invalid(`There are no raw ${kind} contexts, only qp, cq, mr and srq.`);
  }
}

/** A replay answers from the objects that are its state, so each answer is copied. */
export function stateOf(source: StateSource): RdmaState {
  return {
    system: async () => structuredClone(await source.system()),
    devices: async () => structuredClone(await source.devices()),
    async port(device, port): ReturnType<RdmaState["port"]> {
      checkPort(device, port);
      return structuredClone(await source.port(device, port));
    },
    async counters(device, port): ReturnType<RdmaState["counters"]> {
      checkPort(device, port);
      const { value: rows, ...stamp } = await source.portCounters(device, port);
      const value = new Map<string, bigint>();
      for (const { stat_hwcounter_entry_name: name, stat_hwcounter_entry_value: count } of rows) {
        if (name !== undefined && count !== undefined) value.set(name, count);
      }
      return { ...stamp, value };
    },
    async resources(kind, device, query): ReturnType<RdmaState["resources"]> {
      checkResourceQuery(kind, query);
      checkDevice(device);
      return structuredClone(await source.resources(kind, device, query));
    },
    async processName(pid): ReturnType<RdmaState["processName"]> {
      checkNumber(pid, "A pid");
      return (await source.processes([pid])).get(pid)?.name;
    },
  };
}
