import type { Device, Source } from "../../sources/source.ts";
import { type GrownUsage, UsageTracker } from "./growth.ts";
import { OWNED_KINDS } from "./owners.ts";
import { type DeviceUsage, readUsage } from "./read.ts";

export interface WatchedUsage extends DeviceUsage {
  owners: GrownUsage[];
}

/** Dumping a device's resources can cost a firmware command for each QP, so it gets only this share of the time. */
const SHARE_OF_TIME = 0.1;

/** Reads the resources of devices again and again, the less often the longer that takes. */
export class UsageWatch {
  readonly #tracker = new UsageTracker();
  readonly #latest = new Map<number, { usage: WatchedUsage; nextRead: number }>();

  /** The latest reading of the device. It is a new one if that is due, or if `force`. */
  async read(source: Source, device: Device, force: boolean = false): Promise<WatchedUsage> {
    const latest = this.#latest.get(device.index), start = source.now().clock;
    if (latest && !force && start <= latest.nextRead) return { ...latest.usage, device };
    const read = await readUsage(source, device, OWNED_KINDS, latest?.usage);
    const usage = { ...read, device, owners: read === latest?.usage ? read.owners : this.#tracker.add(read) };
    this.#latest.set(device.index, { usage, nextRead: start + (source.now().clock - start) / SHARE_OF_TIME });
    return usage;
  }

  /** Forgets the devices that have gone. */
  keepOnly(devices: readonly Device[]): void {
    const indexes = devices.map(({ index }) => index);
    for (const index of this.#latest.keys()) if (!indexes.includes(index)) this.#latest.delete(index);
    this.#tracker.keepOnly(indexes);
  }
}
