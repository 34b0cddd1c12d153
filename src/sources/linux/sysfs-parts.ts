// The files under class/infiniband that make up each `SysfsPart`.
import type { SysfsFiles, SysfsPart } from "../source.ts";
import type { BatchReader } from "./batch-reader.ts";
import { DriverFiles } from "./driver-files.ts";
import { linkName, namesIn, readTextNow } from "./files.ts";
import { Listing } from "./listing.ts";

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
const COUNTER_FOLDERS = /^(counters|counters_ext|hw_counters|cm_\w+)$/;
const EMPTY_GID = /^(0000|fe80)(:0000){7}$/;

function portsOf(folder: string): string[] {
  return namesIn(`${folder}/ports`).filter((name) => /^\d+$/.test(name)).map((name) => `ports/${name}`);
}

/** Listing a folder costs less than failing to open one file. */
function pathsIn(folder: string, subfolder: string): string[] {
  return namesIn(`${folder}/${subfolder}`).map((name) => `${subfolder}/${name}`);
}

function counterPaths(folder: string): string[] {
  const subfolders = portsOf(folder).flatMap((port) =>
    namesIn(`${folder}/${port}`).filter((name) => COUNTER_FOLDERS.test(name)).map((name) => `${port}/${name}`)
  );
  const names = namesIn(folder), name = folder.slice(folder.lastIndexOf("/") + 1);
  subfolders.push(...names.filter((one) => one === "hw_counters" || one === "diag_counters"));
  // Old kernels keep the connection manager's counters in NAME/PORT/.
  if (names.includes(name)) {
    const ports = pathsIn(folder, name).filter((path) => /\/\d+$/.test(path));
    subfolders.push(...ports.flatMap((port) => pathsIn(folder, port)).filter((path) => /\/cm_\w+$/.test(path)));
  }
  return subfolders.flatMap((subfolder) => pathsIn(folder, subfolder)).filter((path) => !path.endsWith("/clear_diag"));
}

function inPortFolders(files: SysfsFiles): SysfsFiles {
  const moved = Object.entries(files).map(([path, value]) => [path.replace(/^[^/]+(?=\/\d+\/cm_)/, "ports"), value]);
  return Object.fromEntries(moved);
}

/** `ports/N/gids/I` with its `gid_attrs/types/I` and `gid_attrs/ndevs/I`, for the slots in use. The kernel caches them. */
function readGids(folder: string): SysfsFiles {
  const files: SysfsFiles = {};
  for (const port of portsOf(folder)) {
    for (const slot of namesIn(`${folder}/${port}/gids`).sort((a, b) => Number(a) - Number(b))) {
      const gid = readTextNow(`${folder}/${port}/gids/${slot}`);
      if (!gid || EMPTY_GID.test(gid)) continue;
      files[`${port}/gids/${slot}`] = gid;
      for (const path of [`${port}/gid_attrs/types/${slot}`, `${port}/gid_attrs/ndevs/${slot}`]) {
        const text = readTextNow(`${folder}/${path}`);
        if (text !== undefined) files[path] = text;
      }
    }
  }
  return files;
}

/** RoCE names its netdev in the first GID; IPoIB and iWARP have theirs on the same PCI function. */
function netdevOf(folder: string, port: string, paths: readonly string[], files: SysfsFiles): string | undefined {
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
function infoPaths(folder: string): string[] {
  const paths = namesIn(folder), ports = portsOf(folder);
  for (const subfolder of paths.includes("device") ? ["device", ...ports] : ports) {
    paths.push(...pathsIn(folder, subfolder));
  }
  return [...ports, ...paths];
}

async function readInfo(
  root: string,
  folder: string,
  { paths, toRead, ports }: InfoLayout,
  reader: DriverFiles,
): Promise<SysfsFiles> {
  const files = await reader.read(toRead);
  const add = (path: string, text: string | undefined): void => void (text === undefined || (files[path] = text));
  for (const link of LINKS.filter((path) => paths.includes(path))) add(link, linkName(`${folder}/${link}`));
  for (const port of ports) {
    const netdev = netdevOf(folder, port, paths, files);
    add(`${port}/netdev`, netdev);
    add(`${port}/netdev_mtu`, netdev && readTextNow(`${root}/class/net/${netdev}/mtu`));
  }
  return files;
}

interface InfoLayout {
  paths: readonly string[];
  toRead: readonly string[];
  ports: readonly string[];
}

function infoLayout(paths: readonly string[]): InfoLayout {
  const toRead = paths.filter((path) => INFO_FILES.has(path.replace(/^ports\/\d+/, "ports/N")));
  return { paths, toRead, ports: paths.filter((path) => /^ports\/\d+$/.test(path)) };
}

/** A function that reads one part of one device, and keeps what it learns for the next time. */
export function partReader(
  root: string,
  name: string,
  part: SysfsPart,
  batches: BatchReader,
): () => Promise<SysfsFiles> {
  const folder = `${root}/class/infiniband/${name}`;
  if (part === "gids") return () => Promise.resolve(readGids(folder));
  const reader = new DriverFiles(folder, part === "counters", batches);
  const listing = new Listing(() => part === "counters" ? counterPaths(folder) : infoPaths(folder));
  let layout: InfoLayout | undefined;
  return async () => {
    const paths = listing.paths();
    if (part === "info") {
      return readInfo(root, folder, layout = layout?.paths === paths ? layout : infoLayout(paths), reader);
    }
    const files = await reader.read(paths);
    return paths.at(-1)?.startsWith(`${name}/`) ? inPortFolders(files) : files;
  };
}
