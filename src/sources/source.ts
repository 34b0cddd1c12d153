import type { RdmamonError } from "../base/errors.ts";
import type { NldevAttributes, NldevCommand } from "../protocol/generated/nldev.ts";
import type { NetworkSource } from "./network.ts";

/** When something was read. */
export interface Stamp {
  /** Milliseconds since 1970, for display. */
  time: number;
  /** Milliseconds on a clock that never jumps, for rates. Two readings with the same `clock` are one sample. */
  clock: number;
}

export interface Reading<Value> extends Stamp {
  value: Value;
  /** For sysfs, whose files are read one after another: how many milliseconds before the stamp that began. */
  took?: number;
  /**
   * For a list of resources from a capture. With `rows` the capture holds only part of the dump, so the list's length
   * means nothing. With `driver_qps` it is whole but for a driver's own QPs, which the capture never asked for.
   */
  lacks?: "rows" | "driver_qps";
}

/** Every name that one device had in a capture, oldest first. A device that only sysfs shows has no index. */
export interface DeviceNames {
  index?: number;
  names: string[];
}

export interface HostInfo {
  hostname?: string;
  kernel?: string;
}

export interface Device {
  /** Stays through a rename; a device that is added again gets a new one. */
  index: number;
  name: string;
  /** The numbers of its ports. */
  ports: number[];
  attributes: NldevAttributes;
}

/** `mr_counters` and `qp_counters` are the rows of `rdma statistic mr` and `rdma statistic qp`. */
export type ResourceKind =
  | "qp"
  | "cm_id"
  | "cq"
  | "mr"
  | "pd"
  | "ctx"
  | "srq"
  | "frmr_pools"
  | "mr_counters"
  | "qp_counters";

export interface ResourceQuery {
  /** Only the rows of this port, or with `null` only those without a port. */
  port?: number | null;
  /** Only the row with this number (`lqpn`, `cqn`, `mrn`…). */
  id?: number;
  /** Include the driver's own QPs. */
  driverDetails?: boolean;
  /** Rows with `res_raw` in place of the usual attributes. */
  raw?: boolean;
}

/** What decides whether a process can use RDMA. Recordings keep it under these names. */
export interface JobSettings {
  /** In bytes. `limit` is null where it is unlimited, or CAP_IPC_LOCK lifts it. Absent if it cannot be read. */
  memlock?: { limit: number | null; pinned: number };
  /** Only the variables that choose a GID index. Absent if it cannot be read, as for another user's process. */
  environment?: Record<string, string>;
}

export interface ProcessInfo {
  name?: string;
  /** A resource's pid is a thread's. This is its process, where that is another. */
  tgid?: number;
  /** The text of /proc/PID/cgroup. */
  cgroup?: string;
  /** The tightest `rdma` cgroup limits over it, by device name, for each resource that has one. */
  rdmaLimits?: Record<string, { resource: string; current: number; max: number; cgroup: string }[]>;
  job?: JobSettings;
}

export interface DeviceEvent extends Stamp {
  /** `overflow` says that the kernel dropped events; what changed meanwhile follows as `inferred` events. */
  kind: "kernel" | "overflow" | "inferred";
  attributes: NldevAttributes;
}

/**
 * `info` is what rarely changes (identity, PCI address, port state and rate, netdev and MTU), `gids` the GID tables,
 * `counters` every counter file, `verbs` the character device that programs open, and `hardware` the PCIe path, the
 * P_Keys and the boot ID. src/sources/linux/sysfs-parts.ts leads to the paths.
 */
export type SysfsPart = "info" | "gids" | "counters" | "verbs" | "hardware";

/**
 * By path under the device's folder: the file's text without its last newline, or why it could not be read,
 * such as `EINVAL`, or `ETIMEDOUT` for one that hangs. A file that does not exist is left out.
 */
export type SysfsFiles = Record<string, string | { error: string }>;

export interface SysfsQuery {
  /** For `counters`: the ports whose `STAT_GET` has just answered, so that their `hw_counters` need not be opened. */
  skipHwCountersOf?: readonly number[];
  /** Still read `hw_counters/lifespan` of those ports, which netlink lacks and which costs no firmware command. */
  withLifespan?: boolean;
}

/** The counters in one PerfMgt reply, by perfquery's names. */
export interface PerfSample {
  /** The agent: an IP address, a GID or such as `lid:3`. */
  address: string;
  port: number;
  attribute: number;
  fields: Record<string, bigint>;
}

/**
 * What commands read from: this host, or a capture at some moment. Both answer the same questions in the same way.
 * The one difference that a command may look at is `ends`, which decides how long it watches and how it paces itself.
 *
 * A method throws an `RdmamonError`: `kernel` for an error that the kernel gave, now or in the capture; `not_found`
 * for a device that has gone; `not_recorded` for what a capture never asked; `unavailable` where there is no netlink
 * socket (a host without RDMA, Node.js) or no sysfs; `timeout` for a device that hangs or a dump that never ends;
 * `io` for an answer that cannot be read.
 */
export interface Source {
  host(): Promise<HostInfo>;
  /** The reply to `SYS_GET`. */
  system(): Promise<NldevAttributes>;
  /** In order of index. */
  devices(): Promise<Device[]>;
  /** The reply to `PORT_GET`. */
  port(device: Device, port: number): Promise<Reading<NldevAttributes>>;
  /** The rows of `res_summary`. With `driverDetails` the driver's own QPs count too. */
  resourceSummary(device: Device, driverDetails?: boolean): Promise<Reading<NldevAttributes[]>>;
  /** Each row once: those without a port first, then by port, then as the kernel sent them. */
  resources(kind: ResourceKind, device: Device, query?: ResourceQuery): Promise<Reading<NldevAttributes[]>>;
  /** The driver's counters: the rows of `stat_hwcounters` in the reply to `STAT_GET`. */
  portCounters(device: Device, port: number): Promise<Reading<NldevAttributes[]>>;
  /** Which counters are optional and which are on: the rows of `stat_hwcounters` in the reply to `STAT_GET_STATUS`. */
  counterStatus(device: Device, port: number): Promise<NldevAttributes[]>;
  /** How QPs are bound to counters: `stat_mode`, `stat_auto_mode_mask` and so on. */
  counterMode(device: Device, port: number): Promise<NldevAttributes>;
  /** The processes that are known, of those asked for. Only `name` is read unless the flags ask for more. */
  processes(pids: Iterable<number>, withCgroups?: boolean, withJob?: boolean): Promise<Map<number, ProcessInfo>>;
  /** The names under class/infiniband. */
  sysfsDevices(): Promise<string[]>;
  /** Fails with `io` where the device's `ports/` cannot be listed. */
  sysfs(deviceName: string, part: SysfsPart, query?: SysfsQuery): Promise<Reading<SysfsFiles>>;
  /** Only a capture has these: the latest PerfMgt reply of each port, for each attribute. */
  perfSamples(): Promise<Reading<PerfSample>[]>;
  /** Netdevs, routes and neighbours. */
  readonly network: NetworkSource;

  /** Only a capture has these: sentences on what it has lost, such as its start. A verdict lists them as not checked. */
  gaps?(): string[];
  /** Only a capture has this: set once reading has reached a place where it is cut short or damaged. */
  readonly damage?: RdmamonError;
  /** Only a capture has this: a number that changes whenever what `resources` says of the device may have changed. */
  resourcesVersion?(device: Device): number;
  /**
   * Only a capture has these: the names of its devices, those that they get later too. Ask before the first `advance`.
   * It reads ahead, on standard input only until each of `patterns` has appeared as a name.
   */
  deviceNames?(patterns: readonly string[], signal?: AbortSignal): Promise<DeviceNames[]>;

  /** Events as they happen until `signal` aborts; from a capture, those that are left before its end. */
  events(signal: AbortSignal): AsyncIterable<DeviceEvent>;
  /** Starts collecting events for `takeEvents`. Returns false where there can be none, as on Linux 6.1. */
  watchEvents(): Promise<boolean>;
  /** The events since the last call, for commands that sample. */
  takeEvents(): Promise<DeviceEvent[]>;

  now(): Stamp;
  /**
   * Moves to the next sample, and returns false if there is none or `signal` aborted. This host waits until `seconds`
   * after the previous sample. A capture reads on by `seconds`, at least to its next reading and at most to its end.
   */
  advance(seconds: number, signal?: AbortSignal): Promise<boolean>;
  /** Whether `advance` runs out by itself, so that the window of a command that needs one can default to all. */
  readonly ends: boolean;

  /** Sends a request that changes the system, and returns the replies' attributes. A capture refuses. */
  change(command: NldevCommand, attributes: NldevAttributes): Promise<NldevAttributes[]>;
  close(): Promise<void>;
}
