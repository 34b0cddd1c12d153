// Reads one device through netlink and sysfs, either of which may be missing.
import { hasCode, RdmamonError } from "../../base/errors.ts";
import type { NldevAttributes } from "../../protocol/generated/nldev.ts";
import type { Device, Reading, Source, Stamp } from "../../sources/source.ts";
import { counterKey, joinCounters, type RawCounter } from "./join.ts";
import { driverTableFor } from "./meanings.ts";
import { adapterCounters } from "./netdev.ts";
import { markAsRepresentor, uplinkOf } from "./representors.ts";
import { carrierCounterIn, countersIn, linkIn, portsIn, textOf } from "./sysfs-values.ts";
import type { DeviceSample, PortSample } from "./types.ts";

export interface DeviceToRead {
  name: string;
  netlink?: Device;
  inSysfs: boolean;
}

export interface ReadOptions {
  /** Only identity and link state. */
  withoutCounters?: boolean;
  /** Read the kernel's cache time for `hw_counters` even where netlink gives the counters themselves. */
  withLifespan?: boolean;
}

/** What a driver without counters answers: EINVAL or EOPNOTSUPP. */
const NO_COUNTERS: readonly (number | undefined)[] = [22, 95];
/** The node descriptions of Soft-RoCE and Soft-iWARP. */
const SOFTWARE_DEVICE: RegExp = /^(rxe|Software iWARP stack)$/;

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
    const counters: RawCounter[] = [];
    for (const { stat_hwcounter_entry_name: name, stat_hwcounter_entry_value: value } of rows) {
      if (name === undefined || value === undefined) continue;
      counters.push({
        key: counterKey("driver", name),
        value,
        error: undefined,
        clock,
        maxAge: undefined,
        readTime: undefined,
      });
    }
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

/** Asks a source about one device, and keeps the failures and the time of the latest answer. */
class DeviceQuestions {
  readonly errors: string[] = [];
  /** How many have failed, also with an error that was there before. */
  failures: number = 0;
  stamp: Stamp | undefined;

  async ask<Answer extends Stamp>(read: () => Promise<Answer | undefined>): Promise<Answer | undefined> {
    const errors: string[] = [];
    const answer = await attempt(errors, read);
    this.failures += errors.length;
    for (const error of errors) if (!this.errors.includes(error)) this.errors.push(error);
    if (answer) this.stamp = latestOf([this.stamp, answer]);
    return answer;
  }
}

function driverNames(ports: readonly { raw: readonly RawCounter[] }[]): string[] {
  const names: string[] = [];
  for (const { raw } of ports) {
    for (const { key } of raw) if (key.group === "driver") names.push(key.name);
  }
  return names;
}

/** Its ports' keys are left for the caller, who knows the other devices. */
export async function readDevice(source: Source, target: DeviceToRead, options: ReadOptions): Promise<DeviceSample> {
  const { name, netlink, inSysfs } = target;
  const withCounters = !options.withoutCounters;
  const questions = new DeviceQuestions();
  const states = new Map<number | null, Reading<NldevAttributes> | undefined>();
  const fromNetlink = new Map<number | null, RawCounter[]>();
  for (const port of netlink?.ports ?? []) {
    states.set(port, await questions.ask(() => source.port(netlink!, port)));
    const counters = withCounters ? await questions.ask(() => driverCounters(source, netlink!, port)) : undefined;
    if (counters?.value.length) fromNetlink.set(port, counters.value);
  }

  const netlinkFailures = questions.failures;
  const info = inSysfs ? await questions.ask(() => source.sysfs(name, "info")) : undefined;
  const files = info?.value ?? {};
  // Each file of hw_counters costs as many firmware commands as the one request that has just given them all.
  const query = { skipHwCountersOf: [...fromNetlink.keys()] as number[], withLifespan: options.withLifespan };
  const sysfs = countersIn(
    inSysfs && withCounters ? await questions.ask(() => source.sysfs(name, "counters", query)) : undefined,
    query.skipHwCountersOf,
  );
  const sysfsFailed = questions.failures > netlinkFailures;
  questions.errors.push(...sysfs.unlisted.map(({ problem }) => problem));

  const numbers = new Set([...netlink?.ports ?? [], ...portsIn(files), ...sysfs.counters.keys()]);
  const read = [...numbers].sort((a, b) => (a ?? Infinity) - (b ?? Infinity)).map((port) => {
    const link = port === null ? {} : withNetlink(linkIn(files, port), netlink, states.get(port));
    return { port, link, raw: (sysfs.counters.get(port) ?? []).concat(fromNetlink.get(port) ?? []) };
  });
  const table = driverTableFor(driverNames(read));
  const uplink = uplinkOf(read, table?.driver === "mlx5" || textOf(files, "device/driver") === "mlx5_core");
  const isSoftware = table?.driver === "rxe" || SOFTWARE_DEVICE.test(textOf(files, "node_desc") ?? "");

  const ports: PortSample[] = [];
  for (const { port, link, raw } of read) {
    const isRepresentor = port !== null && uplink !== undefined && port !== uplink;
    if (withCounters && port !== null && link.linkLayer === "Ethernet" && !isRepresentor) {
      const netdev = textOf(files, `ports/${port}/bond`) ?? link.netdev;
      const adapter = netdev === undefined ? undefined : await questions.ask(() => adapterCounters(source, netdev));
      raw.push(...carrierCounterIn(info, port), ...adapter?.value ?? []);
    }
    const sample: PortSample = { key: "", device: name, port, ...link, ...joinCounters(raw, table) };
    // Without the PMA's counters a total could come from another source than last time, and jump.
    const lacksPma = sysfsFailed || sysfs.unlisted.some((each) => each.port === port && each.group.startsWith("pma"));
    if (lacksPma || port === null) sample.traffic = {};
    if (isSoftware) sample.isSoftware = true;
    if (isRepresentor) markAsRepresentor(sample, uplink);
    ports.push(sample);
  }
  const { stamp, errors } = questions;
  return { name, netlink, stamp, files, family: table?.driver, lifespans: sysfs.lifespans, ports, errors };
}

export function guidOf({ netlink, files }: DeviceSample): string | undefined {
  const digits = netlink?.attributes.node_guid?.toString(16).padStart(16, "0") ??
    textOf(files, "node_guid")?.replaceAll(":", "");
  return digits?.match(/.{4}/g)?.join(":");
}
