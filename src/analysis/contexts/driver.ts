import { hasCode } from "../../base/errors.ts";
import { driverNamed } from "../../protocol/contexts/drivers.ts";
import type { Device, Source, SysfsFiles } from "../../sources/source.ts";
import { infoIn } from "../counters/device-info.ts";

function driverInSysfs(files: SysfsFiles): string | undefined {
  const { driver, isSoftware } = infoIn(files);
  // A software device's `device` is that of its netdev, whose driver is not the one that dumps.
  return isSoftware ? undefined : driver;
}

/** The driver that sysfs names, live or in a recording. Failing that, the one that gives devices such a name. */
export async function driverOfDevice(source: Source, device: Device): Promise<string | undefined> {
  let busDriver: string | undefined;
  try {
    busDriver = driverInSysfs((await source.sysfs(device.name, "info")).value);
  } catch (error) {
    // A capture of `rdma` has no sysfs. If the name does not tell either, each context says that the driver is unknown.
    if (!hasCode(error, "not_recorded", "unavailable", "not_found", "timeout", "io")) throw error;
  }
  return busDriver === undefined ? driverNamed(device.name) : driverNamed(busDriver) ?? busDriver;
}
