// The `hardware` part of a device: its PCIe path, P_Keys and netdevs, and the boot that its counters belong to.
import type { SysfsFiles } from "../source.ts";
import { DriverFiles, type ReadThreads } from "./driver-files.ts";
import { exists, namesIn, readTextNow } from "./files.ts";

type FileSystem = typeof import("node:fs");

const PCI_ADDRESS = /^[\da-f]{4,}:[\da-f]{2}:[\da-f]{2}\.[0-7]$/;
const PCI_FILES = [
  "aer_dev_correctable",
  "aer_dev_fatal",
  "aer_dev_nonfatal",
  "current_link_speed",
  "current_link_width",
  "max_link_speed",
  "max_link_width",
  "vendor",
];
const NETDEV_FILES = ["carrier_down_count", "carrier_up_count", "flags"];

/** Each entry of a P_Key table costs a firmware command, so the table is read in pieces up to an empty one. */
const PKEYS_AT_ONCE = 4;
const MAX_PKEYS = 128;
const EMPTY_PKEY = /^0x[08]000$/;

// From the PCI Express specification: the list of extended capabilities, and ACS's place in it.
const FIRST_EXTENDED_CAPABILITY = 0x100;
const MAX_EXTENDED_CAPABILITIES = 480;
const ACS_CAPABILITY = 0x0d;

/** The ACS control register, `none` without that capability, or an error: only root reads past the first 64 bytes. */
function readAcsControl(fs: FileSystem, path: string): SysfsFiles[string] {
  let descriptor: number | undefined;
  // Some devices misbehave when all of their registers are read, so only the list's headers are.
  const wordAt = (offset: number): number | undefined => {
    const bytes = new Uint8Array(4);
    const size = fs.readSync(descriptor!, bytes, 0, bytes.length, offset);
    return size === bytes.length ? new DataView(bytes.buffer).getUint32(0, true) : undefined;
  };
  try {
    descriptor = fs.openSync(path, "r");
    let offset = FIRST_EXTENDED_CAPABILITY;
    for (let i = 0; i < MAX_EXTENDED_CAPABILITIES && offset >= FIRST_EXTENDED_CAPABILITY; i++) {
      const header = wordAt(offset);
      if (header === undefined) return { error: "EPERM" };
      if ((header & 0xffff) === ACS_CAPABILITY) return `0x${((wordAt(offset + 4) ?? 0) >>> 16).toString(16)}`;
      offset = (header >>> 20) & ~3;
    }
    return "none";
  } catch (error) {
    return { error: (error as { code?: string }).code ?? "EIO" };
  } finally {
    if (descriptor !== undefined) fs.closeSync(descriptor);
  }
}

/** The addresses of the card and of each bridge above it, up to the root port. */
function pciPath(fs: FileSystem, folder: string): string[] {
  let upwards: string[];
  try {
    upwards = fs.realpathSync(`${folder}/device`).split("/").reverse();
  } catch {
    // The device is being removed, which the caller finds out.
    return [];
  }
  return upwards.slice(0, upwards.findIndex((name) => !PCI_ADDRESS.test(name)));
}

/** `pci/0/` is the card, `pci/1/` the bridge above it, and so on. */
async function readPci(folder: string, reader: DriverFiles): Promise<SysfsFiles> {
  if (!exists(`${folder}/device/vendor`)) return {};
  const fs = await import("node:fs");
  const files: SysfsFiles = {};
  for (const [hop, address] of pciPath(fs, folder).entries()) {
    const subfolder = `device${"/..".repeat(hop)}`;
    const present = namesIn(`${folder}/${subfolder}`);
    const names = PCI_FILES.filter((name) => present.includes(name));
    const read = await reader.read(names.map((name) => `${subfolder}/${name}`));
    files[`pci/${hop}/address`] = address;
    for (const [path, value] of Object.entries(read)) files[`pci/${hop}${path.slice(subfolder.length)}`] = value;
    if (hop > 0 && present.includes("config")) {
      files[`pci/${hop}/acs_control`] = readAcsControl(fs, `${folder}/${subfolder}/config`);
    }
  }
  return files;
}

/** The entries in use. RoCE has only the default key, so its table is left alone. */
async function readPkeys(folder: string, port: string, reader: DriverFiles): Promise<SysfsFiles> {
  const size = Math.min(MAX_PKEYS, namesIn(`${folder}/${port}/pkeys`).length);
  if (size === 0 || readTextNow(`${folder}/${port}/link_layer`) === "Ethernet") return {};
  const files: SysfsFiles = {};
  for (let first = 0; first < size; first += PKEYS_AT_ONCE) {
    const paths = Array.from({ length: PKEYS_AT_ONCE }, (_, i) => `${port}/pkeys/${first + i}`);
    const entries = Object.entries(await reader.read(paths));
    const used = entries.filter(([, value]) => typeof value === "string" && !EMPTY_PKEY.test(value));
    if (used.length === 0) break;
    Object.assign(files, Object.fromEntries(used));
  }
  return files;
}

/** `net/NAME/…` for each netdev that can be a port's. */
function readNetdevs(root: string, folder: string, ports: readonly string[]): SysfsFiles {
  const named = ["parent", ...ports.map((port) => `${port}/gid_attrs/ndevs/0`)]
    .flatMap((path) => readTextNow(`${folder}/${path}`) || []);
  const files: SysfsFiles = {};
  for (const netdev of new Set([...named, ...namesIn(`${folder}/device/net`)])) {
    for (const name of NETDEV_FILES) {
      const text = readTextNow(`${root}/class/net/${netdev}/${name}`);
      if (text !== undefined) files[`net/${netdev}/${name}`] = text;
    }
  }
  return files;
}

export function hardwareReader(root: string, folder: string, threads: ReadThreads): () => Promise<SysfsFiles> {
  const reader = new DriverFiles(folder, false, threads);
  return async () => {
    const ports = namesIn(`${folder}/ports`).map((name) => `ports/${name}`);
    const files = { ...await readPci(folder, reader), ...readNetdevs(root, folder, ports) };
    for (const port of ports) Object.assign(files, await readPkeys(folder, port, reader));
    const bootId = readTextNow("/proc/sys/kernel/random/boot_id");
    return bootId ? { ...files, boot_id: bootId } : files;
  };
}
