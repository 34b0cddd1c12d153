import type { CounterShape } from "../../protocol/core/counters.ts";
import type { Category, CounterTraits, Direction, Unit } from "../../protocol/schema/counters/types.ts";
import type { NetdevCounterName } from "../../protocol/schema/netdev-counters.ts";
import type { CounterReading } from "../sampling/growth.ts";
import type { Device, Stamp, SysfsFiles } from "../../sources/source.ts";

export type { Category, Direction, Unit };

export const DIRECTIONS: readonly Direction[] = [
  "transmit_bytes",
  "receive_bytes",
  "transmit_packets",
  "receive_packets",
];

/** Counters of one group are cleared together. `pma_ext` is `counters_ext/`, or PortCountersExtended. */
export type Group = "pma" | "pma_ext" | "driver" | "cm" | "netdev";

export interface Meaning extends CounterShape, CounterTraits {
  category: Category;
  unit: Unit;
  /** One line. Absent for a counter that no table has. */
  meaning?: string;
}

export interface Counter extends Meaning, Omit<CounterReading, "unit"> {
  /** `group/name`, which is unique within a port. */
  id: string;
  group: Group;
  /** As in sysfs: `link_downed`, `cm_rx_msgs/rej`. */
  name: string;
  /** Absent where it could not be read, and then `error` says why. */
  value?: bigint;
  error?: string;
  /** It has stopped at all ones. */
  saturated: boolean;
  /**
   * The `id` of a better count of the same thing, after `ports/N/` or `DEVICE/ports/N/` if another port has it. Skip
   * such a counter to see each thing once.
   */
  supersededBy?: string;
  /** For a counter of the Ethernet adapter under the port: the parts that its `name` is made of. */
  netdev?: { adapter: string; name: NetdevCounterName; priority?: number };
}

/** A standard total: the sum of some counters, in bytes or packets. */
export interface Total {
  /** Absent where one of them is unreadable or saturated. */
  value?: bigint;
  parts: Counter[];
}

export interface PortSample {
  /** Stays through a rename. A device that is added again gets another, where netlink is there to tell. */
  key: string;
  /** Its device's GUID, unless that is zero or shared. */
  guid?: string;
  device: string;
  /** Null for the counters of a whole device. */
  port: number | null;
  /** `ACTIVE`, `DOWN`…, as in `rdma link`. */
  state?: string;
  /** `LINK_UP`, `POLLING`…, as in `rdma link`. */
  physicalState?: string;
  /** `InfiniBand` or `Ethernet`. */
  linkLayer?: string;
  /** Bytes a second in each direction. */
  speed?: number;
  netdev?: string;
  /** It stands for a virtual function in the adapter's switch, and has no link of its own. */
  isRepresentor?: true;
  /** It belongs to Soft-RoCE or Soft-iWARP, whose traffic the nominal speed does not limit. */
  isSoftware?: true;
  readonly counters: Counter[];
  traffic: Partial<Record<Direction, Total>>;
}

export interface DeviceSample {
  name: string;
  /** Absent for a device that netlink does not show. */
  netlink?: Device;
  /** That of its latest reading. */
  stamp?: Stamp;
  /** The `info` part of sysfs; empty where there is none. */
  files: SysfsFiles;
  /** Whose counters these look like: `mlx5`, `rxe`… */
  family?: string;
  /** The kernel's cache time for each port's `hw_counters`, in milliseconds. */
  lifespans: Map<number | null, number>;
  ports: PortSample[];
  /** What could not be read, each as a sentence. Single files are in their counter's `error` instead. */
  errors: string[];
}

/** Its stamp is that of its latest reading, which is the same in a replay. */
export interface Sample extends Stamp {
  devices: DeviceSample[];
  /** The ports of every device, in order. */
  ports: PortSample[];
}
