// What a recording's notes have shown of the host: its name, its processes and sysfs.
import type { Note, ProcessNote, SysfsNote } from "../recording/notes.ts";
import type { HostInfo, Reading, Stamp, SysfsFiles, SysfsPart } from "../source.ts";
import type { DeviceState } from "./device-state.ts";
import type { KernelState } from "./kernel-state.ts";

interface Folder {
  /** The device that had this name when the folder was last read, so that the folder can follow a rename. */
  owner?: DeviceState;
  parts: Map<SysfsPart, Reading<SysfsFiles>>;
}

export class HostState {
  /** Only a recording has it. */
  host: HostInfo | undefined;
  readonly processes = new Map<number, ProcessNote>();
  readonly #kernel: KernelState;
  /** By the name in the notes. */
  readonly #folders = new Map<string, Folder>();
  #listed: string[] | undefined;

  constructor(kernel: KernelState) {
    this.#kernel = kernel;
  }

  addNote({ host, processes, sysfs_devices, sysfs }: Note, stamp: Stamp): void {
    if (host) {
      this.host = { hostname: host.hostname, kernel: host.kernel };
      this.processes.clear();
    }
    for (const [pid, process] of Object.entries(processes ?? {})) {
      if (process) this.processes.set(Number(pid), process);
      else this.processes.delete(Number(pid));
    }
    if (sysfs_devices) this.#list(sysfs_devices);
    if (sysfs) this.#addSysfs(sysfs, stamp);
  }

  #list(names: string[]): void {
    this.#listed = names;
    const listed = new Set(names);
    for (const name of this.#folders.keys()) if (!listed.has(name)) this.#folders.delete(name);
    for (const name of names) this.#folder(name);
  }

  #folder(name: string): Folder {
    const folder: Folder = this.#folders.get(name) ?? { parts: new Map() };
    folder.owner = this.#kernel.named(name);
    this.#folders.set(name, folder);
    return folder;
  }

  #addSysfs({ device, part, took, files, changed, removed }: SysfsNote, stamp: Stamp): void {
    const { parts, owner } = this.#folder(device);
    let value = files ?? parts.get(part)?.value;
    if (!value) return;
    if (changed || removed) value = { ...value, ...changed };
    for (const path of removed ?? []) delete value[path];
    const reading = { ...stamp, value, took };
    parts.set(part, reading);
    owner?.sysfs.set(part, reading);
  }

  sysfsDevices(): string[] | undefined {
    const names = this.#listed?.flatMap((name) => {
      const owner = this.#folders.get(name)?.owner;
      return !owner ? [name] : this.#kernel.devices.get(owner.index) === owner ? [owner.name] : [];
    });
    return names && [...new Set(names)].sort();
  }

  sysfs(name: string, part: SysfsPart): Reading<SysfsFiles> | undefined {
    const folder = this.#folders.get(name);
    return this.#kernel.named(name)?.sysfs.get(part) ?? (folder?.owner ? undefined : folder?.parts.get(part));
  }
}
