// Collects every name that each device has in a capture, so that any of them can select its whole life.
import type { NldevAttributes } from "../../protocol/generated/nldev.ts";
import type { Note } from "../recording/notes.ts";
import type { DeviceNames } from "../source.ts";
import type { Entry } from "./entries.ts";

interface NamedDevice {
  index?: number;
  names: Set<string>;
  /** The latest name. */
  name: string;
  guid?: bigint;
}

/** Keeps a damaged capture from filling memory with invented names. */
const MAX_NAMES = 100_000;

function globToRegExp(pattern: string): RegExp {
  const literals = pattern.split(/\*+/).map((text) => text.replace(/\W/g, "\\$&"));
  return new RegExp(`^${literals.join(".*")}$`, "s");
}

export class DeviceNameLog {
  /** How many names are known. It changes whenever one is added. */
  size = 0;
  readonly #devices: NamedDevice[] = [];
  readonly #byIndex = new Map<number, NamedDevice>();
  /** The indexes seen since the present recording began. Another may have been handed out anew by a reboot. */
  readonly #confirmed = new Set<number>();
  readonly #byFolder = new Map<string, NamedDevice>();
  readonly #bySysfsGuid = new Map<string, NamedDevice>();
  #listed: readonly string[] = [];

  add(entry: Entry): void {
    if (this.size >= MAX_NAMES) return;
    if (entry.type === "note") this.#addNote(entry.note);
    else if (entry.type === "event") this.#addNetlink(entry.event.attributes);
    else if (entry.type === "exchange") {
      const { request, replies, refusal } = entry.exchange;
      for (const reply of replies) this.#addNetlink(reply);
      if (request.command === "SET" && !refusal) this.#addNetlink(request.attributes);
    }
  }

  list(): DeviceNames[] {
    return this.#devices.map(({ index, names }) => ({ index, names: [...names] }));
  }

  /** Whether each pattern, which is an index or a name with `*` for anything, selects a device. */
  matchesAll(patterns: readonly string[]): boolean {
    return patterns.every((pattern) => {
      const glob = globToRegExp(pattern);
      return this.#devices.some(({ index, names }) =>
        `${index}` === pattern || [...names].some((name) => glob.test(name))
      );
    });
  }

  #create(name: string, index?: number): NamedDevice {
    const device = { index, name, names: new Set([name]) };
    this.#devices.push(device);
    this.size++;
    return device;
  }

  #rename(device: NamedDevice, name: string): void {
    if (!device.names.has(name)) this.size++;
    device.names.add(name);
    device.name = name;
  }

  #addNetlink({ dev_index: index, dev_name: name, node_guid: guid }: NldevAttributes): void {
    if (index === undefined || name === undefined) return;
    let device = this.#byIndex.get(index);
    const isSame = this.#confirmed.has(index) || device?.name === name || (Boolean(guid) && device?.guid === guid);
    if (!device || !isSame) {
      device = this.#create(name, index);
      this.#byIndex.set(index, device);
    }
    if (device.name !== name) this.#rename(device, name);
    device.guid = guid ?? device.guid;
    this.#confirmed.add(index);
  }

  #addNote({ host, sysfs_devices, sysfs }: Note): void {
    if (host) this.#confirmed.clear();
    if (sysfs_devices) this.#listed = sysfs_devices;
    // Where there is netlink, its index says more than a GUID.
    if (!sysfs?.files || sysfs.part !== "info" || this.#byIndex.size > 0) return;
    const { device: name, files: { node_guid } } = sysfs;
    const guid = typeof node_guid === "string" && /[1-9a-f]/.test(node_guid) ? node_guid : undefined;
    const twin = guid === undefined ? undefined : this.#bySysfsGuid.get(guid);
    // Two devices that exist at once can share a GUID.
    const isRenamed = twin !== undefined && !this.#listed.includes(twin.name);
    const device = isRenamed ? twin : this.#byFolder.get(name) ?? this.#create(name);
    this.#rename(device, name);
    this.#byFolder.set(name, device);
    if (guid !== undefined) this.#bySysfsGuid.set(guid, device);
  }
}
