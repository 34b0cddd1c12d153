// A recording made with --sysfs, or under Node.js, has no netlink. Its sysfs files give the same answers.
import { hasCode, RdmamonError } from "../../base/errors.ts";
import type { NldevAttributes } from "../../protocol/generated/nldev.ts";
import { ENUMS } from "../../protocol/schema/nldev.ts";
import type { Device, Reading, Source, SysfsFiles } from "../source.ts";
import type { StateSource } from "../state.ts";

/** Where a name is in several, the later folder has the wider counter. */
const COUNTER_FOLDERS = ["counters", "counters_ext", "hw_counters"];

function textAt(files: SysfsFiles, path: string): string | undefined {
  const text = files[path];
  return typeof text === "string" ? text : undefined;
}

function numberAt(files: SysfsFiles, path: string): number | undefined {
  const text = textAt(files, path);
  return text !== undefined && /^(0x[\da-f]+|\d+)$/.test(text) ? Number(text) : undefined;
}

function guidAt(files: SysfsFiles, path: string): bigint | undefined {
  const digits = textAt(files, path)?.replaceAll(":", "");
  return digits !== undefined && /^[\da-f]{16}$/.test(digits) ? BigInt(`0x${digits}`) : undefined;
}

/** A file such as `4: ACTIVE`, by netlink's name for that number. */
function enumAt<Name extends string>(files: SysfsFiles, path: string, names: Record<Name, number>): Name | undefined {
  const number = parseInt(textAt(files, path) ?? "");
  return (Object.keys(names) as Name[]).find((name) => names[name] === number);
}

function withoutUndefined(attributes: NldevAttributes): NldevAttributes {
  return Object.fromEntries(Object.entries(attributes).filter(([, value]) => value !== undefined));
}

function portsIn(files: SysfsFiles): number[] {
  const numbers = Object.keys(files).flatMap((path) => /^ports\/(\d+)\//.exec(path)?.[1] ?? []);
  return [...new Set(numbers.map(Number))].sort((a, b) => a - b);
}

function requirePort(device: Device, port: number, files: SysfsFiles): void {
  if (portsIn(files).includes(port)) return;
  throw new RdmamonError("not_recorded", `The capture does not show that of ${device.name}/${port}.`);
}

/** sysfs has no index, so a device's place in the list stands in for one. */
async function readDevice(source: Source, name: string, index: number): Promise<Device> {
  const files = await source.sysfs(name, "info").then(({ value }) => value, (error): SysfsFiles => {
    // One device that could not be read must not hide the others. Asking about its ports gives the error.
    if (error instanceof RdmamonError) return {};
    throw error;
  });
  const attributes = withoutUndefined({
    dev_name: name,
    fw_version: textAt(files, "fw_ver") || undefined,
    node_guid: guidAt(files, "node_guid"),
    sys_image_guid: guidAt(files, "sys_image_guid"),
    dev_node_type: enumAt(files, "node_type", ENUMS.NodeType),
  });
  return { index, name, ports: portsIn(files), attributes };
}

async function readPort(source: Source, device: Device, port: number): Promise<Reading<NldevAttributes>> {
  const { time, clock, value: files } = await source.sysfs(device.name, "info");
  requirePort(device, port, files);
  const folder = `ports/${port}`;
  const isInfiniband = textAt(files, `${folder}/link_layer`) === "InfiniBand";
  const value = withoutUndefined({
    dev_name: device.name,
    port_index: port,
    port_state: enumAt(files, `${folder}/state`, ENUMS.PortState),
    port_phys_state: enumAt(files, `${folder}/phys_state`, ENUMS.PhysicalState),
    lid: isInfiniband ? numberAt(files, `${folder}/lid`) : undefined,
    sm_lid: isInfiniband ? numberAt(files, `${folder}/sm_lid`) : undefined,
    lmc: isInfiniband ? numberAt(files, `${folder}/lid_mask_count`) : undefined,
    ndev_name: textAt(files, `${folder}/netdev`),
  });
  return { time, clock, value };
}

async function readCounters(source: Source, device: Device, port: number): Promise<Reading<NldevAttributes[]>> {
  const { time, clock, value: files } = await source.sysfs(device.name, "counters");
  requirePort(device, port, files);
  const rows: NldevAttributes[] = [];
  for (const folder of COUNTER_FOLDERS) {
    const prefix = `ports/${port}/${folder}/`;
    for (const [path, text] of Object.entries(files)) {
      const name = path.slice(prefix.length);
      if (!path.startsWith(prefix) || name === "lifespan" || typeof text !== "string" || !/^\d+$/.test(text)) continue;
      rows.push({ stat_hwcounter_entry_name: name, stat_hwcounter_entry_value: BigInt(text) });
    }
  }
  return { time, clock, value: rows };
}

async function isRecorded(answer: Promise<unknown>): Promise<boolean> {
  try {
    await answer;
    return true;
  } catch (error) {
    return !hasCode(error, "not_recorded");
  }
}

/** `source` itself, or if it shows sysfs but no netlink, its sysfs in netlink's terms. */
export async function withSysfsFallback(source: Source): Promise<StateSource> {
  if (await isRecorded(source.devices()) || !await isRecorded(source.sysfsDevices())) return source;
  const needsNetlink = (what: string): Promise<never> =>
    Promise.reject(new RdmamonError("not_recorded", `The capture holds only sysfs, which does not show ${what}.`));
  return {
    system: () => needsNetlink("the RDMA subsystem's settings"),
    devices: async () => Promise.all((await source.sysfsDevices()).map((name, i) => readDevice(source, name, i))),
    port: (device, port) => readPort(source, device, port),
    portCounters: (device, port) => readCounters(source, device, port),
    resources: () => needsNetlink("resources"),
    processes: (pids) => source.processes(pids),
  };
}
