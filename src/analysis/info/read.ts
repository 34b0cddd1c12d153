// What is here: each device, its ports and their GIDs. The keys are those of `info -j`.
import { MTUS } from "../../protocol/schema/mtu.ts";
import { RdmamonError } from "../../base/errors.ts";
import type { Source, SysfsFiles } from "../../sources/source.ts";
import { attempt, guidOf } from "../counters/device.ts";
import { samplePorts } from "../counters/sample.ts";
import { type DeviceFilter, noSuchDevice, selectDevices } from "../counters/select.ts";
import { textOf } from "../counters/sysfs-values.ts";
import type { DeviceSample, PortSample } from "../counters/types.ts";
import { type Gid, gidsIn } from "./gids.ts";
import { type NetdevInfo, netdevInfo, readNetdev } from "./netdev.ts";
import { linksOf, narrowestOf, type PcieLink, pciPathIn } from "./pcie.ts";
import { type PartitionKey, pkeysIn } from "./pkeys.ts";

export interface Identity {
  device: string;
  index?: number;
  driver?: string;
  firmware?: string;
  pci_address?: string;
  numa_node?: number;
  node_type?: string;
  node_guid?: string;
  description?: string;
  model?: string;
  board_id?: string;
}

export interface PcieLinkInfo {
  /** The PCI address of its end that is nearer to the card. */
  address?: string;
  width: number;
  /** In GT/s. */
  speed: number;
  /** The most that both ends can do, or that the card can where the other end is not known. */
  max_width?: number;
  max_speed?: number;
}

export interface PortInfo extends NetdevInfo {
  port: number;
  state?: string;
  physical_state?: string;
  link_layer?: string;
  rate_bytes_per_second?: number;
  /** Such as `4X NDR`. */
  lanes?: string;
  netdev?: string;
  /** The netdev's. */
  mtu?: number;
  /** The largest RDMA payload that fits it, on RoCE. */
  rdma_mtu?: number;
  lid?: number;
  sm_lid?: number;
  lmc?: number;
  /** Only on InfiniBand, and absent where the table could not be read. */
  pkeys?: PartitionKey[];
  /** Absent where the table could not be read. */
  gids?: Gid[];
}

export interface DeviceInfo extends Identity {
  host?: string;
  /** The card's own link, and the link on the way to the CPU that carries the least. */
  pcie?: PcieLinkInfo;
  narrowest_pcie?: PcieLinkInfo;
  ports: PortInfo[];
  errors: string[];
}

/** A device's parts of sysfs. */
export interface DeviceFiles {
  info: SysfsFiles;
  gids?: SysfsFiles;
  hardware?: SysfsFiles;
}

/** What RoCE's headers take of a netdev's MTU: GRH, UDP, BTH, the XRC and atomic headers, and the ICRC. */
const ROCE_HEADERS: number = 40 + 8 + 12 + 4 + 28 + 4;
/** By node description. A software device has no driver on any bus: `device` is then its netdev's, if it is there. */
const SOFTWARE_DRIVERS: ReadonlyMap<string | undefined, string> = new Map([
  ["rxe", "rxe"],
  ["Software iWARP stack", "siw"],
]);

function numberIn(files: SysfsFiles, path: string): number | undefined {
  const text = textOf(files, path);
  return text !== undefined && /^(\d+|0x[\da-f]+)$/i.test(text) ? Number(text) : undefined;
}

export function identityOf(sample: DeviceSample): Identity {
  const { name, netlink, files } = sample;
  const description = textOf(files, "node_desc");
  const fromUevent = (key: string): string | undefined =>
    new RegExp(`^${key}=(.+)$`, "m").exec(textOf(files, "device/uevent") ?? "")?.[1];
  return {
    device: name,
    index: netlink?.index,
    driver: SOFTWARE_DRIVERS.get(description) ?? textOf(files, "device/driver") ?? fromUevent("DRIVER") ??
      sample.family,
    firmware: textOf(files, "fw_ver") ?? (netlink?.attributes.fw_version || undefined),
    pci_address: fromUevent("PCI_SLOT_NAME"),
    numa_node: numberIn(files, "device/numa_node"),
    node_type: netlink?.attributes.dev_node_type?.toString() ?? textOf(files, "node_type")?.replace(/^\d+: /, ""),
    node_guid: guidOf(sample),
    description,
    model: textOf(files, "hca_type"),
    board_id: textOf(files, "board_id"),
  };
}

/** The largest RoCE payload that fits a netdev's MTU. */
export function rdmaMtuOf(mtu: number): number | undefined {
  return MTUS.findLast((size) => size <= mtu - ROCE_HEADERS);
}

/** What sysfs shows of a port. */
export function portInfo(sample: Omit<PortSample, "key" | "counters" | "traffic">, files: DeviceFiles): PortInfo {
  const port = sample.port!;
  const number = (name: string): number | undefined => numberIn(files.info, `ports/${port}/${name}`);
  const mtu = number("netdev_mtu");
  const gids = files.gids && gidsIn(files.gids, port, sample.linkLayer);
  const pkeys = pkeysIn(files.hardware ?? {}, port);
  const isRoce = gids?.some(({ type }) => type?.startsWith("RoCE"));
  return {
    port,
    state: sample.state,
    physical_state: sample.physicalState,
    link_layer: sample.linkLayer,
    rate_bytes_per_second: sample.speed,
    lanes: /\((.+)\)/.exec(textOf(files.info, `ports/${port}/rate`) ?? "")?.[1],
    netdev: sample.netdev,
    mtu,
    rdma_mtu: isRoce && mtu !== undefined ? rdmaMtuOf(mtu) : undefined,
    ...sample.linkLayer === "InfiniBand" &&
      { lid: number("lid"), sm_lid: number("sm_lid"), lmc: number("lid_mask_count") },
    pkeys: pkeys.length > 0 ? pkeys : undefined,
    gids,
  };
}

function pcieLinkInfo({ lower, current, possible = lower.max }: PcieLink): PcieLinkInfo {
  return { address: lower.address, ...current, max_width: possible?.width, max_speed: possible?.speed };
}

export async function readInfo(source: Source, sample: DeviceSample): Promise<DeviceInfo> {
  const errors = [...sample.errors];
  const readPart = async (part: "gids" | "hardware"): Promise<SysfsFiles | undefined> => {
    if (Object.keys(sample.files).length === 0) return undefined;
    return (await attempt(errors, () => source.sysfs(sample.name, part)))?.value;
  };
  const files = { info: sample.files, gids: await readPart("gids"), hardware: await readPart("hardware") };
  const ports: PortInfo[] = [];
  for (const port of sample.ports) {
    const netdev = port.netdev === undefined ? undefined : await readNetdev(source, port.netdev, errors);
    ports.push({ ...portInfo(port, files), ...netdev && netdevInfo(netdev) });
  }
  const pciPath = sample.ports.some(({ isSoftware }) => isSoftware) ? [] : pciPathIn(files.info, files.hardware);
  const links = linksOf(pciPath);
  const ownLink = links.find(({ lower }) => lower === pciPath[0]);
  const narrowest = narrowestOf(links);
  return {
    host: (await source.host()).hostname,
    ...identityOf(sample),
    pcie: ownLink && pcieLinkInfo(ownLink),
    narrowest_pcie: narrowest && pcieLinkInfo(narrowest),
    ports,
    errors,
  };
}

export interface InfoChoice {
  device?: string;
  port?: number;
  excluded?: readonly string[];
}

/** Every chosen device. A choice that matches nothing is an error. */
export async function readDevices(source: Source, { device, port, excluded }: InfoChoice = {}): Promise<DeviceInfo[]> {
  const { wants } = await selectDevices(source, device === undefined ? [] : [device], excluded);
  return await readWantedDevices(source, wants, { device, port });
}

/** `choice` narrows the ports, and names the device in the error if nothing is wanted. */
export async function readWantedDevices(
  source: Source,
  wants: DeviceFilter,
  { device, port }: InfoChoice = {},
): Promise<DeviceInfo[]> {
  const { devices: samples } = await samplePorts(source, { wants, withoutCounters: true });
  if (samples.length === 0) throw await noSuchDevice(source, device);
  const devices: DeviceInfo[] = [];
  for (const sample of samples) {
    const ports = sample.ports.filter((each) => port === undefined || each.port === port);
    if (port !== undefined && ports.length === 0) {
      throw new RdmamonError("not_found", `${sample.name} has no port ${port}. See \`rdmamon info\`.`);
    }
    devices.push(await readInfo(source, { ...sample, ports }));
  }
  return devices;
}
