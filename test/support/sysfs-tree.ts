import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";

/** Files of port 1, from values by name: `inFolder("counters", { link_downed: 1 })`. */
export function inFolder(folder, values) {
  return Object.fromEntries(Object.entries(values).map(([name, value]) => [`ports/1/${folder}/${name}`, value]));
}

export const ACTIVE_PORT = {
  "ports/1/state": "4: ACTIVE",
  "ports/1/phys_state": "5: LinkUp",
  "ports/1/link_layer": "Ethernet",
  "ports/1/rate": "100 Gb/sec (4X EDR)",
};

/** Runs `use` on a made-up sysfs, given as each device's files by path. */
export async function withSysfsTree(devices, use) {
  const root = mkdtempSync(join(tmpdir(), "rdmamon-sysfs-"));
  const path = (device, file = "") => join(root, "class/infiniband", device, file);
  const write = (device, files) => {
    for (const [file, value] of Object.entries(files)) {
      mkdirSync(dirname(path(device, file)), { recursive: true });
      writeFileSync(path(device, file), `${value}\n`);
    }
  };
  try {
    mkdirSync(path(""), { recursive: true });
    for (const [device, files] of Object.entries(devices)) write(device, files);
    return await use({ root, path, write });
  } finally {
    rmSync(root, { recursive: true });
  }
}
