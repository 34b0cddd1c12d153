// What a recording's notes have shown of the host: its name, its processes and sysfs.
import type { Note, ProcessNote, SysfsNote } from "../recording/notes.ts";
import type { HostInfo, Reading, Stamp, SysfsFiles, SysfsPart } from "../source.ts";
import type { DeviceState } from "./device-state.ts";
import type { KernelState } from "./kernel-state.ts";
import type { Loss } from "./losses.ts";
import { NetworkState } from "./network-state.ts";
import { SysfsLog } from "./sysfs-log.ts";

/** A folder under class/infiniband. */
interface DeviceFolder {
  /** The device that had this name when the folder was last read, so that the folder can follow a rename. */
  owner?: DeviceState;
  parts: Map<SysfsPart, SysfsLog>;
}

export class HostState {
  /** Only a recording has it. */
  host: HostInfo | undefined;
  readonly processes = new Map<number, ProcessNote>();
  network: NetworkState = new NetworkState();
  /** The devices that the recorder was told not to read. */
  leftOut: NonNullable<Note["left_out"]> = [];
  readonly #kernel: KernelState;
  /** By the name in the notes. */
  readonly #folders = new Map<string, DeviceFolder>();
  #listed: string[] | undefined;

  constructor(kernel: KernelState) {
    this.#kernel = kernel;
  }

  addNote({ host, processes, sysfs_devices, sysfs, network, left_out }: Note, stamp: Stamp): void {
    if (host) {
      this.host = { hostname: host.hostname, kernel: host.kernel };
      this.processes.clear();
      this.network = new NetworkState();
      this.leftOut = [];
    }
    if (left_out) this.leftOut = left_out;
    for (const pid in processes) {
      const process = processes[pid];
      if (process) this.processes.set(Number(pid), process);
      else this.processes.delete(Number(pid));
    }
    if (sysfs_devices) this.#setListing(sysfs_devices);
    if (sysfs) this.#addSysfs(sysfs, stamp);
    if (network) this.network.add(network, stamp);
  }

  addLoss(loss: Loss): void {
    // The lost note may have changed any answer about the network.
    if (loss.kind === "note" && typeof loss.sysfs !== "object") this.network = new NetworkState();
    if (loss.kind !== "note" || !loss.sysfs) return;
    if (loss.sysfs === "unknown") {
      for (const { parts } of this.#folders.values()) parts.forEach((log) => log.invalidate());
    } else {
      this.#folders.get(loss.sysfs.device)?.parts.get(loss.sysfs.part as SysfsPart)?.invalidate();
    }
  }

  /** By index where both have one, since that stays through a rename. */
  isLeftOut(name: string | undefined, index: number | undefined): boolean {
    return this.leftOut.some((device) =>
      index === undefined || device.index === undefined ? device.name === name : device.index === index
    );
  }

  #setListing(names: string[]): void {
    this.#listed = names;
    const listed = new Set(names);
    for (const name of this.#folders.keys()) {
      if (!listed.has(name)) this.#folders.delete(name);
    }
    for (const name of names) this.#folder(name);
  }

  #folder(name: string): DeviceFolder {
    const folder: DeviceFolder = this.#folders.get(name) ?? { parts: new Map() };
    if (folder.owner?.name !== name || !this.#isPresent(folder.owner)) folder.owner = this.#kernel.named(name);
    this.#folders.set(name, folder);
    return folder;
  }

  #isPresent(device: DeviceState): boolean {
    return this.#kernel.devices.get(device.index) === device;
  }

  #addSysfs(note: SysfsNote, stamp: Stamp): void {
    const { parts, owner } = this.#folder(note.device);
    const log = parts.get(note.part) ?? new SysfsLog();
    log.add(note, stamp);
    parts.set(note.part, log);
    owner?.sysfs.set(note.part, log);
  }

  /** The last listing, after the renames and removals that netlink has shown since. */
  sysfsDevices(): string[] | undefined {
    if (!this.#listed) return undefined;
    const names = new Set<string>();
    for (const name of this.#listed) {
      const owner = this.#folders.get(name)?.owner;
      if (this.isLeftOut(name, owner?.index)) continue;
      if (!owner) names.add(name);
      else if (this.#isPresent(owner)) names.add(owner.name);
    }
    return [...names].sort();
  }

  /** The parts that have been read of the device that has this name now. */
  #partsOf(name: string): ReadonlyMap<SysfsPart, SysfsLog> | undefined {
    const folder = this.#folders.get(name);
    if (folder && !folder.owner) return folder.parts;
    if (folder?.owner?.name === name && this.#isPresent(folder.owner)) return folder.owner.sysfs;
    return this.#kernel.named(name)?.sysfs;
  }

  sysfs(name: string, part: SysfsPart): Reading<SysfsFiles> | undefined {
    return this.#partsOf(name)?.get(part)?.reading();
  }

  sysfsParts(name: string): SysfsPart[] {
    return [...this.#partsOf(name)?.keys() ?? []];
  }
}
