// The files under class/infiniband that make up each `SysfsPart`.
import type { SysfsFiles, SysfsPart, SysfsQuery } from "../source.ts";
import { FolderWalk } from "./device-folder.ts";
import { DriverFiles, type ReadThreads } from "./driver-files.ts";
import { exists, linkName, namesIn, readTextNow } from "./files.ts";
import { findBond } from "./bond.ts";
import { type Listed, Listing } from "./listing.ts";
import { PortFiles } from "./port-files.ts";
import { counterReader } from "./sysfs-counters.ts";
import { hardwareReader } from "./sysfs-hardware.ts";

export type PartReader = (query: SysfsQuery) => Promise<SysfsFiles>;

const DEVICE_FILES = [
  "board_id",
  "fw_ver",
  "hca_type",
  "hw_rev",
  "node_desc",
  "node_guid",
  "node_type",
  "parent",
  "sys_image_guid",
];
const BUS_FILES = [
  "current_link_speed",
  "current_link_width",
  "device",
  "max_link_speed",
  "max_link_width",
  "numa_node",
  "uevent",
  "vendor",
];
/** Each reads as the last part of its target: the PCI address, the driver, and a virtual function's parent. */
const LINKS = ["device", "device/driver", "device/physfn"];
/** Each costs firmware commands, so `PortFiles` reads most of them rarely. */
const PORT_FILES = [
  "cap_mask",
  "lid",
  "lid_mask_count",
  "link_layer",
  "phys_state",
  "rate",
  "sm_lid",
  "sm_sl",
  "state",
];
const INFO_FILES = new Set([
  ...DEVICE_FILES,
  ...BUS_FILES.map((name) => `device/${name}`),
  ...PORT_FILES.map((name) => `ports/N/${name}`),
]);
const EMPTY_GID = /^(0000|fe80)(:0000){7}$/;
/** The kernel fills the lowest free slot, so after this many empty ones in a row the rest of a long table is empty. */
const MAX_EMPTY_GIDS = 256;

/** `ports/N/gids/I` with its `gid_attrs/types/I` and `gid_attrs/ndevs/I`, for the slots in use. The kernel caches them. */
function readGids(folder: string): SysfsFiles {
  const walk = new FolderWalk(folder);
  const files: SysfsFiles = {};
  for (const port of walk.ports()) {
    const slots = walk.pathsIn(`${port}/gids`).map((path) => path.slice(path.lastIndexOf("/") + 1));
    let emptyInARow = 0;
    for (const slot of slots.sort((a, b) => Number(a) - Number(b))) {
      if (emptyInARow++ >= MAX_EMPTY_GIDS) break;
      const gid = readTextNow(`${folder}/${port}/gids/${slot}`);
      if (!gid || EMPTY_GID.test(gid)) continue;
      emptyInARow = 0;
      files[`${port}/gids/${slot}`] = gid;
      for (const path of [`${port}/gid_attrs/types/${slot}`, `${port}/gid_attrs/ndevs/${slot}`]) {
        const text = readTextNow(`${folder}/${path}`);
        if (text !== undefined) files[path] = text;
      }
    }
  }
  for (const [subfolder, error] of walk.finish([]).failures) files[subfolder] = { error };
  return files;
}

/** RoCE names its netdev in the first GID; IPoIB and iWARP have theirs on the same PCI function. */
function findNetdev(folder: string, port: string, paths: readonly string[], files: SysfsFiles): string | undefined {
  const named = paths.includes(`${port}/gid_attrs`) && readTextNow(`${folder}/${port}/gid_attrs/ndevs/0`);
  if (named) return named;
  if (typeof files.parent === "string") return files.parent;
  if (!paths.includes("device/net")) return undefined;
  const devPort = `${Number(port.slice("ports/".length)) - 1}`;
  return namesIn(`${folder}/device/net`).find((name) =>
    readTextNow(`${folder}/device/net/${name}/dev_port`) === devPort
  );
}

/** Every path that `info` reads or looks for. */
function listInfo(folder: string): Listed {
  const walk = new FolderWalk(folder);
  const ports = walk.ports();
  const busPaths = namesIn(`${folder}/device`).map((name) => `device/${name}`);
  return walk.finish([...ports, ...namesIn(folder), ...busPaths, ...ports.flatMap((port) => walk.pathsIn(port))]);
}

interface InfoPort {
  /** Such as `ports/1`. */
  path: string;
  files: PortFiles;
  /** The netdev's name, which is looked up whenever `files` are all read again. */
  netdev?: { name: string | undefined; bond: string | undefined; foundWith: SysfsFiles };
}

interface InfoLayout {
  listed: Listed;
  /** The files outside `ports/`, which the kernel answers without the firmware. They are read each time. */
  deviceFiles: readonly string[];
  ports: readonly InfoPort[];
}

function infoLayout(listed: Listed): InfoLayout {
  const wanted = listed.paths.filter((path) => INFO_FILES.has(path.replace(/^ports\/\d+/, "ports/N")));
  const ports = listed.paths.filter((path) => /^ports\/\d+$/.test(path)).map((path) => (
    { path, files: new PortFiles(path, wanted.filter((file) => file.startsWith(`${path}/`))) }
  ));
  return { listed, deviceFiles: wanted.filter((path) => !path.startsWith("ports/")), ports };
}

async function readInfo(root: string, folder: string, layout: InfoLayout, reader: DriverFiles): Promise<SysfsFiles> {
  const { listed: { paths, failures }, deviceFiles, ports } = layout;
  const now = performance.now();
  const portPaths = ports.map((port) => port.files.pathsToRead(now));
  const files = await reader.read([...deviceFiles, ...portPaths.flat()]);
  const add = (path: string, text: string | undefined): void => {
    if (text !== undefined) files[path] = text;
  };
  for (const link of LINKS.filter((path) => paths.includes(path))) add(link, linkName(`${folder}/${link}`));
  for (const [i, port] of ports.entries()) {
    const portFiles = await port.files.complete(portPaths[i], files, reader, now);
    Object.assign(files, portFiles);
    // A netdev can be renamed while its port stays as it is.
    const wasRenamed = port.netdev?.name !== undefined && !exists(`${root}/class/net/${port.netdev.name}`);
    if (port.netdev?.foundWith !== portFiles || wasRenamed) {
      const name = findNetdev(folder, port.path, paths, files);
      port.netdev = { name, bond: name && findBond(root, name), foundWith: portFiles };
    }
    const { name: netdev, bond } = port.netdev;
    add(`${port.path}/netdev`, netdev);
    add(`${port.path}/netdev_mtu`, netdev && readTextNow(`${root}/class/net/${netdev}/mtu`));
    add(
      `${port.path}/netdev_carrier_down_count`,
      netdev && readTextNow(`${root}/class/net/${netdev}/carrier_down_count`),
    );
    add(`${port.path}/bond`, bond);
    add(`${port.path}/bond_speed`, bond && readTextNow(`${root}/class/net/${bond}/speed`));
  }
  for (const [subfolder, error] of failures) {
    files[subfolder === "ports" ? subfolder : `${subfolder}/state`] = { error };
  }
  return files;
}

function infoReader(root: string, folder: string, threads: ReadThreads): PartReader {
  const reader = new DriverFiles(folder, false, threads);
  const listing = new Listing(() => listInfo(folder));
  let layout: InfoLayout | undefined;
  return () =>
    listing.read((listed) => {
      if (layout?.listed !== listed) layout = infoLayout(listed);
      return readInfo(root, folder, layout, reader);
    });
}

/** A function that reads one part of one device, and keeps what it learns for the next time. */
export function partReader(root: string, name: string, part: SysfsPart, threads: ReadThreads): PartReader {
  const folder = `${root}/class/infiniband/${name}`;
  if (part === "gids") return () => Promise.resolve(readGids(folder));
  if (part === "hardware") return hardwareReader(root, folder, threads);
  return part === "counters" ? counterReader(folder, name, threads) : infoReader(root, folder, threads);
}
