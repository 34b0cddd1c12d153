// The `counters` part of a device.
import type { SysfsFiles, SysfsQuery } from "../source.ts";
import { FolderWalk } from "./device-folder.ts";
import { DriverFiles, type ReadThreads } from "./driver-files.ts";
import { namesIn } from "./files.ts";
import { type Listed, Listing } from "./listing.ts";

const PORT_FOLDERS = /\/(counters|counters_ext|hw_counters|cm_\w+)$/;
const DEVICE_FOLDERS = ["hw_counters", "diag_counters"];

function listCounters(folder: string, name: string, { skipHwCountersOf = [], withLifespan }: SysfsQuery): Listed {
  const walk = new FolderWalk(folder);
  const names = namesIn(folder);
  const portFolders = walk.ports().flatMap((port) => walk.pathsIn(port)).filter((path) => PORT_FOLDERS.test(path));
  const subfolders = [...portFolders, ...DEVICE_FOLDERS.filter((one) => names.includes(one))];
  // Old kernels keep the connection manager's counters in NAME/PORT/.
  if (names.includes(name)) {
    const ports = walk.pathsIn(name).filter((path) => /\/\d+$/.test(path));
    subfolders.push(...ports.flatMap((port) => walk.pathsIn(port)).filter((path) => /\/cm_\w+$/.test(path)));
  }
  const skipped = new Set(skipHwCountersOf.map((port) => `ports/${port}/hw_counters`));
  const paths = subfolders.flatMap((subfolder) => {
    if (!skipped.has(subfolder)) return walk.pathsIn(subfolder);
    return withLifespan ? [`${subfolder}/lifespan`] : [];
  });
  return walk.finish(paths.filter((path) => !path.endsWith("/clear_diag")));
}

function moveIntoPortFolders(files: SysfsFiles): SysfsFiles {
  const moved = Object.entries(files).map(([path, value]) => [path.replace(/^[^/]+(?=\/\d+\/cm_)/, "ports"), value]);
  return Object.fromEntries(moved);
}

/** Where a folder's failure is reported: as one file that stands for all its counters. */
function failurePath(subfolder: string): string {
  if (subfolder === "ports") return subfolder;
  return /^ports\/\d+$/.test(subfolder) ? `${subfolder}/counters/*` : `${subfolder}/*`;
}

/** A function that reads a device's counter files, and keeps what it learns for the next time. */
export function counterReader(
  folder: string,
  name: string,
  threads: ReadThreads,
): (query: SysfsQuery) => Promise<SysfsFiles> {
  const reader = new DriverFiles(folder, true, threads);
  let last: { query: string; listing: Listing } | undefined;

  async function readListed({ paths, failures }: Listed): Promise<SysfsFiles> {
    const files = await reader.read(paths);
    for (const [subfolder, error] of failures) files[failurePath(subfolder)] = { error };
    return paths.at(-1)?.startsWith(`${name}/`) ? moveIntoPortFolders(files) : files;
  }

  return (query) => {
    const key = JSON.stringify(query);
    if (last?.query !== key) last = { query: key, listing: new Listing(() => listCounters(folder, name, query)) };
    return last.listing.read(readListed);
  };
}
