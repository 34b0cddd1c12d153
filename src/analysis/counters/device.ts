// Reads one device through netlink and sysfs, either of which may be missing.
import { hasCode, RdmamonError } from "../../base/errors.ts";
import { memoize } from "../../base/memoize.ts";
import type { NldevAttributes } from "../../protocol/generated/nldev.ts";
import type { DriverTable } from "../../protocol/schema/counters/types.ts";
import type { Device, Reading, Source, Stamp } from "../../sources/source.ts";
import { type Batch, batchOf, counterKey } from "./batch.ts";
import { joinCounters } from "./join.ts";
import { chooseTable, driverTablesFor } from "./meanings.ts";
import { memoizeList } from "./memoize-list.ts";
import { adapterCounters } from "./netdev.ts";
import { markAsRepresentor, uplinkOf } from "./representors.ts";
import { infoIn } from "./device-info.ts";
import { carrierCounterIn, countersIn, type Link, textOf } from "./sysfs-values.ts";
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
const NO_LINK: Link = {};

/** Returns false if the source merely lacks what was asked for. */
function noteFailure(errors: string[], error: unknown): boolean {
  if (!(error instanceof RdmamonError)) throw error;
  const isLacking = error.code === "not_recorded" || error.code === "unavailable";
  if (!isLacking && !errors.includes(error.message)) errors.push(error.message);
  return !isLacking;
}

/** Undefined if that fails. Unless the source merely lacks it, the reason is added to `errors`. */
export async function attempt<Value>(errors: string[], read: () => Promise<Value>): Promise<Value | undefined> {
  try {
    return await read();
  } catch (error) {
    noteFailure(errors, error);
    return undefined;
  }
}

export function latestOf(stamps: readonly (Stamp | undefined)[]): Stamp | undefined {
  const latest = stamps.reduce((a, b) => b && (!a || b.clock > a.clock) ? b : a, undefined);
  return latest && { time: latest.time, clock: latest.clock };
}

const driverKeys = memoizeList((names: readonly string[]) => names.map((name) => counterKey("driver", name)));

async function driverCounters(
  source: Source,
  device: Device,
  port: number,
): Promise<Reading<Batch> | undefined> {
  try {
    const { value: rows, time, clock } = await source.portCounters(device, port);
    const names: string[] = [];
    const values: bigint[] = [];
    for (const { stat_hwcounter_entry_name: name, stat_hwcounter_entry_value: value } of rows) {
      if (name === undefined || value === undefined) continue;
      names.push(name);
      values.push(value);
    }
    return { value: batchOf(driverKeys(names), values, clock), time, clock };
  } catch (error) {
    if (hasCode(error, "kernel") && NO_COUNTERS.includes(error.errno)) return undefined;
    throw error;
  }
}

function withNetlink(link: Link, device?: Device, port?: Reading<NldevAttributes>): Link {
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
    try {
      const answer = await read();
      if (answer && !(this.stamp && this.stamp.clock >= answer.clock)) {
        this.stamp = { time: answer.time, clock: answer.clock };
      }
      return answer;
    } catch (error) {
      if (noteFailure(this.errors, error)) this.failures++;
      return undefined;
    }
  }
}

const tablesOfKeys = memoizeList((lists: readonly Batch["keys"][]) =>
  driverTablesFor(lists.flat().filter(({ group }) => group === "driver").map(({ name }) => name))
);

function driverTablesOf(ports: readonly { batches: readonly Batch[] }[]): DriverTable[] {
  const lists: Batch["keys"][] = [];
  for (const { batches } of ports) for (const { keys } of batches) lists.push(keys);
  return tablesOfKeys(lists);
}

/** Its ports' keys are left for the caller, who knows the other devices. */
export async function readDevice(source: Source, target: DeviceToRead, options: ReadOptions): Promise<DeviceSample> {
  const { name, netlink, inSysfs } = target;
  const withCounters = !options.withoutCounters;
  const questions = new DeviceQuestions();
  const states = new Map<number | null, Reading<NldevAttributes> | undefined>();
  const fromNetlink = new Map<number | null, Batch>();
  for (const port of netlink?.ports ?? []) {
    states.set(port, await questions.ask(() => source.port(netlink!, port)));
    const counters = withCounters ? await questions.ask(() => driverCounters(source, netlink!, port)) : undefined;
    if (counters?.value.keys.length) fromNetlink.set(port, counters.value);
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

  const described = infoIn(files);
  const numbers = new Set<number | null>(netlink?.ports);
  for (const port of described.links.keys()) numbers.add(port);
  for (const port of sysfs.counters.keys()) numbers.add(port);
  const read = [...numbers].sort((a, b) => (a ?? Infinity) - (b ?? Infinity)).map((port) => {
    const link = port === null ? NO_LINK : withNetlink(described.links.get(port) ?? NO_LINK, netlink, states.get(port));
    return {
      port,
      link,
      batches: [sysfs.counters.get(port), fromNetlink.get(port)].filter((each) => each !== undefined),
    };
  });
  const table = chooseTable(driverTablesOf(read), described.driver);
  const uplink = uplinkOf(read, table?.driver === "mlx5" || described.driver === "mlx5_core");
  const isSoftware = table?.driver === "rxe" || described.isSoftware;

  const ports: PortSample[] = [];
  for (const { port, link, batches } of read) {
    const isRepresentor = port !== null && uplink !== undefined && port !== uplink;
    if (withCounters && port !== null && link.linkLayer === "Ethernet" && !isRepresentor) {
      const netdev = textOf(files, `ports/${port}/bond`) ?? link.netdev;
      const adapter = netdev === undefined ? undefined : await questions.ask(() => adapterCounters(source, netdev));
      batches.push(...carrierCounterIn(info, port));
      if (adapter) batches.push(adapter.value);
    }
    const { state, physicalState, linkLayer, speed, netdev } = link;
    const sample = joinCounters(
      { key: "", guid: undefined, device: name, port, state, physicalState, linkLayer, speed, netdev, traffic: {} },
      batches,
      table,
    );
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

const withColons = memoize((digits: string): string => digits.match(/.{4}/g)?.join(":") ?? "");

export function guidOf({ netlink, files }: DeviceSample): string | undefined {
  const digits = netlink?.attributes.node_guid?.toString(16).padStart(16, "0") ?? infoIn(files).guidDigits;
  return digits && withColons(digits) || undefined;
}
