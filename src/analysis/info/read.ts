// What is here: each device, its ports and their GIDs. The keys are those of `info -j`.
import { attempt, guidOf } from "../counters/device.ts";
import { textOf } from "../counters/sysfs-values.ts";
import type { DeviceSample, PortSample } from "../counters/types.ts";
import type { Source, SysfsFiles } from "../../sources/source.ts";
import { type Gid, gidsIn } from "./gids.ts";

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

export interface PortInfo {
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
  /** Absent where the table could not be read. */
  gids?: Gid[];
}

export interface DeviceInfo extends Identity {
  ports: PortInfo[];
  errors: string[];
}

/** What RoCE's headers take of a netdev's MTU: GRH, UDP, BTH, the XRC and atomic headers, and the ICRC. */
const ROCE_HEADERS: number = 40 + 8 + 12 + 4 + 28 + 4;
const RDMA_MTUS: readonly number[] = [4096, 2048, 1024, 512, 256];

function numberIn(files: SysfsFiles, path: string): number | undefined {
  const text = textOf(files, path);
  return text !== undefined && /^(\d+|0x[\da-f]+)$/i.test(text) ? Number(text) : undefined;
}

export function identityOf(sample: DeviceSample): Identity {
  const { name, netlink, files } = sample, description = textOf(files, "node_desc");
  const fromUevent = (key: string): string | undefined =>
    new RegExp(`^${key}=(.+)$`, "m").exec(textOf(files, "device/uevent") ?? "")?.[1];
  // A software device has no driver of its own on any bus: `device` is then its netdev's, if it is there at all.
  const software = /^(rxe|Software iWARP stack)$/.exec(description ?? "")?.[1].replace(/^S.*/, "siw");
  return {
    device: name,
    index: netlink?.index,
    driver: software ?? textOf(files, "device/driver") ?? fromUevent("DRIVER") ?? sample.family,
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

function portInfo(sample: PortSample, files: SysfsFiles, gidFiles: SysfsFiles | undefined): PortInfo {
  const port = sample.port!, number = (name: string): number | undefined => numberIn(files, `ports/${port}/${name}`);
  const mtu = number("netdev_mtu"), gids = gidFiles && gidsIn(gidFiles, port, sample.linkLayer);
  const isRoce = gids?.some(({ type }) => type?.startsWith("RoCE"));
  return {
    port,
    state: sample.state,
    physical_state: sample.physicalState,
    link_layer: sample.linkLayer,
    rate_bytes_per_second: sample.speed,
    lanes: /\((.+)\)/.exec(textOf(files, `ports/${port}/rate`) ?? "")?.[1],
    netdev: sample.netdev,
    mtu,
    rdma_mtu: isRoce && mtu !== undefined ? RDMA_MTUS.find((size) => size <= mtu - ROCE_HEADERS) : undefined,
    ...sample.linkLayer === "InfiniBand" &&
      { lid: number("lid"), sm_lid: number("sm_lid"), lmc: number("lid_mask_count") },
    gids,
  };
}

export async function readInfo(source: Source, sample: DeviceSample): Promise<DeviceInfo> {
  const errors = [...sample.errors], inSysfs = Object.keys(sample.files).length > 0;
  const gids = inSysfs ? await attempt(errors, () => source.sysfs(sample.name, "gids")) : undefined;
  return {
    ...identityOf(sample),
    ports: sample.ports.map((port) => portInfo(port, sample.files, gids?.value)),
    errors,
  };
}
