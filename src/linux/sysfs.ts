// The files under class/infiniband that make up each `SysfsPart`.
import { RdmamonError } from "../errors.ts";
import { deviceGone, HOW_TO_GET_A_DEVICE } from "../source/failures.ts";
import type { SysfsFiles, SysfsPart } from "../source/source.ts";
import { BatchReader } from "./batch-reader.ts";
import { DriverFiles } from "./driver-files.ts";
import { codeOf, exists, isOnSysfs, linkName, list, namesIn, readTextNow } from "./files.ts";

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

interface PartReader {
  files: DriverFiles;
  /** Callers share a reading that is under way. */
  current?: Promise<SysfsFiles>;
}

export class Sysfs {
  readonly #root: string;
  readonly #batches = new BatchReader();
  readonly #readers = new Map<string, Partial<Record<SysfsPart, PartReader>>>();

  constructor(root: string) {
    this.#root = root;
  }

  /** Whether these are saved devices, which must not be taken for this host's of the same names. */
  async isCopy(): Promise<boolean> {
    return namesIn(`${this.#root}/class/infiniband`).length > 0 && !await isOnSysfs(this.#root);
  }

  devices(): string[] {
    const folder = `${this.#root}/class/infiniband`;
    let names: string[];
    try {
      names = list(folder);
    } catch (error) {
      const message = codeOf(error) === "ENOENT"
        ? `There is no ${folder}, so no RDMA driver is loaded. ${HOW_TO_GET_A_DEVICE}`
        : `Cannot read ${folder} (${codeOf(error)}). Check its owner and mode; Deno needs --allow-all for /sys.`;
      throw new RdmamonError("unavailable", message, { cause: error });
    }
    for (const name of this.#readers.keys()) if (!names.includes(name)) this.#readers.delete(name);
    return names;
  }

  read(name: string, part: SysfsPart): Promise<SysfsFiles> {
    const folder = `${this.#root}/class/infiniband/${name}`, parts = this.#readers.get(name) ?? {};
    if (name.includes("/") || !exists(folder)) return Promise.reject(deviceGone(name));
    this.#readers.set(name, parts);
    const reader = parts[part] ??= { files: new DriverFiles(folder, part === "counters", this.#batches) };
    return reader.current ??= this.#readPart(folder, part, reader.files).then((files) => {
      if (!exists(folder)) throw deviceGone(name);
      return files;
    }).finally(() => reader.current = undefined);
  }

  close(): void {
    this.#batches.close();
  }

  async #readPart(folder: string, part: SysfsPart, reader: DriverFiles): Promise<SysfsFiles> {
    if (part === "gids") return readGids(folder);
    if (part === "counters") return inPortFolders(await reader.read(counterPaths(folder)));
    const ports = portsOf(folder), paths = namesIn(folder);
    for (const subfolder of paths.includes("device") ? ["device", ...ports] : ports) {
      paths.push(...pathsIn(folder, subfolder));
    }
    const files = await reader.read(paths.filter((path) => INFO_FILES.has(path.replace(/^ports\/\d+/, "ports/N"))));
    const add = (path: string, text: string | undefined): void => void (text === undefined || (files[path] = text));
    for (const link of LINKS.filter((path) => paths.includes(path))) add(link, linkName(`${folder}/${link}`));
    for (const port of ports) {
      const netdev = netdevOf(folder, port, paths, files);
      add(`${port}/netdev`, netdev);
      add(`${port}/netdev_mtu`, netdev && readTextNow(`${this.#root}/class/net/${netdev}/mtu`));
    }
    return files;
  }
}
