import { hasCode, RdmamonError } from "../../base/errors.ts";
import type { Device, Source } from "../../sources/source.ts";
import { identifyDevices } from "../sampling/identity.ts";
import { type DeviceToRead, guidOf, latestOf, readDevice, type ReadOptions } from "./device.ts";
import { supersedeSharedAdapters } from "./netdev.ts";
import { perfDevices } from "./perf-samples.ts";
import type { DeviceSample, Sample } from "./types.ts";

export interface SampleOptions extends ReadOptions {
  /** Which devices to read. Nothing is read of the others. */
  wants?: (name: string, index: number | undefined) => boolean;
  /** Runs the reading of each device, for a caller that sets deadlines. */
  guard?: (name: string, read: () => Promise<DeviceSample>) => Promise<DeviceSample>;
}

async function listOrError<Item>(list: () => Promise<Item[]>): Promise<Item[] | RdmamonError> {
  try {
    return await list();
  } catch (error) {
    if (hasCode(error, "unavailable", "not_recorded")) return error;
    throw error;
  }
}

function union(netlink: readonly Device[], sysfs: readonly string[]): DeviceToRead[] {
  const inSysfs = new Set(sysfs);
  const inNetlink = new Set(netlink.map(({ name }) => name));
  return [
    ...netlink.map((device) => ({ name: device.name, netlink: device, inSysfs: inSysfs.has(device.name) })),
    ...sysfs.filter((name) => !inNetlink.has(name)).map((name) => ({ name, inSysfs: true })),
  ];
}

/** The error, if neither netlink nor sysfs is there. */
async function listDevices(source: Source): Promise<DeviceToRead[] | RdmamonError> {
  const netlink = await listOrError(() => source.devices());
  const sysfs = await listOrError(() => source.sysfsDevices());
  if (!Array.isArray(netlink) && !Array.isArray(sysfs)) return netlink;
  return union(Array.isArray(netlink) ? netlink : [], Array.isArray(sysfs) ? sysfs : []);
}

function isSameDevice(a: DeviceToRead, b: DeviceToRead): boolean {
  return a.name === b.name && a.netlink?.index === b.netlink?.index && a.inSysfs === b.inSysfs;
}

export function unreadDevice({ name, netlink }: Pick<DeviceSample, "name" | "netlink">, error: string): DeviceSample {
  return { name, netlink, files: {}, lifespans: new Map(), ports: [], errors: [error] };
}

function assignKeys(devices: readonly DeviceSample[]): void {
  const identities = identifyDevices(
    devices.map((device) => ({ name: device.name, index: device.netlink?.index, guid: guidOf(device) })),
  );
  devices.forEach((device, i) => {
    const { key, guid } = identities[i];
    for (const port of device.ports) {
      port.key = `${key}/${port.port ?? ""}`;
      port.guid = guid;
    }
  });
}

async function readListed(source: Source, listed: DeviceToRead[], options: SampleOptions): Promise<DeviceSample[]> {
  const { wants = () => true, guard = (_, read) => read() } = options;
  const wanted = listed.filter(({ name, netlink }) => wants(name, netlink?.index));
  const devices = await Promise.all(
    wanted.map((target) => guard(target.name, () => readDevice(source, target, options))),
  );
  // sysfs is read by name, so a rename or a removal meanwhile may have given half a device, or another one.
  const after = await listDevices(source);
  const isUnchanged = (target: DeviceToRead): boolean =>
    Array.isArray(after) && after.some((other) => isSameDevice(target, other));
  return devices.map((device, i) =>
    isUnchanged(wanted[i]) ? device : unreadDevice(device, "It was renamed or removed while it was read.")
  );
}

/**
 * Reads every port once. A device that fails costs only itself, and says why in its `errors`. Throws only if the
 * source has neither netlink, nor sysfs, nor PerfMgt replies.
 */
export async function samplePorts(source: Source, options: SampleOptions = {}): Promise<Sample> {
  const listed = await listDevices(source);
  const replies = options.withoutCounters ? [] : await source.perfSamples();
  const answered = perfDevices(replies);
  if (!Array.isArray(listed) && answered.length === 0) throw listed;
  const devices = [
    ...Array.isArray(listed) ? await readListed(source, listed, options) : [],
    ...answered.filter(({ name }) => options.wants?.(name, undefined) ?? true),
  ];
  assignKeys(devices);
  const stamp = latestOf([...devices.map((device) => device.stamp), ...replies]) ?? source.now();
  const ports = devices.flatMap((device) => device.ports);
  supersedeSharedAdapters(ports);
  return { ...stamp, devices, ports };
}
