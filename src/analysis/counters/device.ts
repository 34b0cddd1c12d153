// Reads one device through netlink and sysfs, either of which may be missing.
import { hasCode, RdmamonError } from "../../base/errors.ts";
import type { NldevAttributes } from "../../protocol/generated/nldev.ts";
import type { Device, Reading, Source, Stamp } from "../../sources/source.ts";
import { joinCounters, type RawCounter } from "./join.ts";
import { driverTableFor } from "./meanings.ts";
import { countersIn, linkIn, portsIn, textOf } from "./sysfs-values.ts";
import type { DeviceSample, PortSample } from "./types.ts";

export interface DeviceToRead {
  name: string;
  netlink?: Device;
  inSysfs: boolean;
}

/** What a driver without counters answers: EINVAL or EOPNOTSUPP. */
const NO_COUNTERS: readonly (number | undefined)[] = [22, 95];

/** Undefined if that fails. Unless the source merely lacks it, the reason is added to `errors`. */
export async function attempt<Value>(errors: string[], read: () => Promise<Value>): Promise<Value | undefined> {
  try {
    return await read();
  } catch (error) {
    if (!(error instanceof RdmamonError)) throw error;
    const isLacking = error.code === "not_recorded" || error.code === "unavailable";
    if (!isLacking && !errors.includes(error.message)) errors.push(error.message);
    return undefined;
  }
}

export function latestOf(stamps: readonly (Stamp | undefined)[]): Stamp | undefined {
  const latest = stamps.reduce((a, b) => b && (!a || b.clock > a.clock) ? b : a, undefined);
  return latest && { time: latest.time, clock: latest.clock };
}

async function driverCounters(
  source: Source,
  device: Device,
  port: number,
): Promise<Reading<RawCounter[]> | undefined> {
  try {
    const { value: rows, time, clock } = await source.portCounters(device, port);
    const counters = rows.flatMap((
      { stat_hwcounter_entry_name: name, stat_hwcounter_entry_value: value },
    ): RawCounter[] => name === undefined || value === undefined ? [] : [{ group: "driver", name, value, clock }]);
    return { value: counters, time, clock };
  } catch (error) {
    if (hasCode(error, "kernel") && NO_COUNTERS.includes(error.errno)) return undefined;
    throw error;
  }
}

function withNetlink(link: Partial<PortSample>, device?: Device, port?: Reading<NldevAttributes>): Partial<PortSample> {
  const protocol = device?.attributes.dev_protocol;
  return {
    state: port?.value.port_state?.toString() ?? link.state,
    physicalState: port?.value.port_phys_state?.toString() ?? link.physicalState,
    linkLayer: link.linkLayer ?? (protocol && (["ib", "opa"].includes(protocol) ? "InfiniBand" : "Ethernet")),
    speed: link.speed,
    netdev: port?.value.ndev_name ?? link.netdev,
  };
}

/** Its ports' keys are left for the caller, who knows the other devices. */
export async function readDevice(source: Source, target: DeviceToRead, withCounters: boolean): Promise<DeviceSample> {
  const { name, netlink, inSysfs } = target;
  const errors: string[] = [];
  let stamp: Stamp | undefined;
  const ask = async <Answer extends Stamp>(read: () => Promise<Answer | undefined>): Promise<Answer | undefined> => {
    const answer = await attempt(errors, read);
    stamp = latestOf([stamp, answer]);
    return answer;
  };
  const files = (inSysfs ? await ask(() => source.sysfs(name, "info")) : undefined)?.value ?? {};
  const sysfs = countersIn(inSysfs && withCounters ? await ask(() => source.sysfs(name, "counters")) : undefined);
  const sysfsFailed = errors.length > 0;
  const numbers = new Set([...netlink?.ports ?? [], ...portsIn(files), ...sysfs.counters.keys()]);

  const read = [];
  for (const port of [...numbers].sort((a, b) => (a ?? Infinity) - (b ?? Infinity))) {
    const asks = netlink !== undefined && port !== null;
    const state = asks ? await ask(() => source.port(netlink, port)) : undefined;
    const driver = asks && withCounters ? await ask(() => driverCounters(source, netlink, port)) : undefined;
    const link = port === null ? {} : withNetlink(linkIn(files, port), netlink, state);
    // Netlink's values come last and so win: they never come from the kernel's cache.
    read.push({ port, link, raw: [...sysfs.counters.get(port) ?? [], ...driver?.value ?? []] });
  }

  const table = driverTableFor(
    read.flatMap(({ raw }) => raw.filter(({ group }) => group === "driver").map(({ name }) => name)),
  );
  const ports = read.map(({ port, link, raw }): PortSample => {
    const { counters, traffic } = joinCounters(raw, table);
    // Without sysfs's counters a total could come from another source than last time, and jump.
    return { key: "", device: name, port, ...link, counters, traffic: sysfsFailed || port === null ? {} : traffic };
  });
  return { name, netlink, stamp, files, family: table?.driver, lifespans: sysfs.lifespans, ports, errors };
}

export function guidOf({ netlink, files }: DeviceSample): string | undefined {
  const digits = netlink?.attributes.node_guid?.toString(16).padStart(16, "0") ??
    textOf(files, "node_guid")?.replaceAll(":", "");
  return digits?.match(/.{4}/g)?.join(":");
}
