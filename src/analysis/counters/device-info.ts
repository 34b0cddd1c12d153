// What every sample needs from the `info` part of sysfs.
import type { SysfsFiles } from "../../sources/source.ts";
import { type Link, linkIn, portsIn, textOf } from "./sysfs-values.ts";

export interface DeviceInfo {
  /** By port. */
  links: ReadonlyMap<number, Link>;
  driver: string | undefined;
  isSoftware: boolean;
  /** The node GUID, without its colons. */
  guidDigits: string | undefined;
}

/** The node descriptions of Soft-RoCE and Soft-iWARP. */
const SOFTWARE_DEVICE: RegExp = /^(rxe|Software iWARP stack)$/;

/** A replay hands out the same object for as long as no file changes. */
const known: WeakMap<SysfsFiles, DeviceInfo> = new WeakMap();

export function infoIn(files: SysfsFiles): DeviceInfo {
  let info = known.get(files);
  if (!info) {
    info = {
      links: new Map(portsIn(files).map((port) => [port, linkIn(files, port)])),
      driver: textOf(files, "device/driver") ?? /^DRIVER=(.+)$/m.exec(textOf(files, "device/uevent") ?? "")?.[1],
      isSoftware: SOFTWARE_DEVICE.test(textOf(files, "node_desc") ?? ""),
      guidDigits: textOf(files, "node_guid")?.replaceAll(":", ""),
    };
    known.set(files, info);
  }
  return info;
}
