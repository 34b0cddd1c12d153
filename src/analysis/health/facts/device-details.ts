import type { Reading, SysfsFiles } from "../../../sources/source.ts";
import { attempt } from "../../counters/device.ts";
import { textOf } from "../../counters/sysfs-values.ts";
import type { TrackedPort } from "../../counters/tracker.ts";
import type { DeviceSample } from "../../counters/types.ts";
import { type PciFunction, pciPathIn } from "../../info/pcie.ts";
import { type Identity, identityOf, type PortInfo, portInfo } from "../../info/read.ts";
import type { Fact, Observation } from "../rule.ts";

export interface DetailedDevice {
  sample: DeviceSample;
  identity: Identity;
  /** The `gids` and `hardware` parts of sysfs, where the source has them. */
  gids?: Reading<SysfsFiles>;
  hardware?: Reading<SysfsFiles>;
  /** Why either could not be read, unless the source merely lacks it. */
  errors: string[];
  pciPath: PciFunction[];
  /** Only its host can tell: inside a virtual machine it looks like any card. */
  isVirtualFunction: boolean;
  /** Soft-RoCE or Soft-iWARP. */
  isSoftware: boolean;
  /** Without the representors of a switch, which are no links. */
  ports: DetailedPort[];
}

export interface DetailedPort {
  device: DetailedDevice;
  port: TrackedPort;
  info: PortInfo;
  isRoce: boolean;
}

/** A port has up to 1,024 files of GIDs, and each P_Key costs a firmware command. */
const READ_INTERVAL_MS = 30_000;

function speaksRoce({ identity, sample }: DetailedDevice, { linkLayer }: TrackedPort): boolean {
  const protocol = sample.netlink?.attributes.dev_protocol;
  if (protocol !== undefined) return protocol === "roce";
  return linkLayer === "Ethernet" && identity.driver !== "efa" && !/NIC/i.test(identity.node_type ?? "");
}

async function readDevice({ source, ports }: Observation, sample: DeviceSample): Promise<DetailedDevice> {
  const errors: string[] = [];
  const isInSysfs = Object.keys(sample.files).length > 0;
  const gids = isInSysfs ? await attempt(errors, () => source.sysfs(sample.name, "gids")) : undefined;
  const hardware = isInSysfs ? await attempt(errors, () => source.sysfs(sample.name, "hardware")) : undefined;
  const identity = identityOf(sample);
  const isSoftware = sample.ports.some((port) => port.isSoftware);
  const device: DetailedDevice = {
    sample,
    identity,
    gids,
    hardware,
    errors,
    pciPath: isSoftware ? [] : pciPathIn(sample.files, hardware?.value),
    isVirtualFunction: textOf(sample.files, "device/physfn") !== undefined,
    isSoftware,
    ports: [],
  };
  for (const port of ports) {
    if (port.device !== sample.name || port.port === null || port.isRepresentor) continue;
    const info = portInfo(port, { info: sample.files, gids: gids?.value, hardware: hardware?.value });
    device.ports.push({ device, port, info, isRoce: speaksRoce(device, port) });
  }
  return device;
}

/** What rarely changes about each device: its identity, GIDs, P_Keys and PCIe path. */
export class DeviceDetails implements Fact {
  /** As of the latest reading, which at the end is that of the last sample. */
  devices: DetailedDevice[] = [];
  /** Whether the latest call read them, for facts that follow their changes. */
  areNew = false;
  #due = -Infinity;

  get ports(): DetailedPort[] {
    return this.devices.flatMap(({ ports }) => ports);
  }

  baseline(observation: Observation): Promise<void> {
    return this.#read(observation);
  }

  observe(observation: Observation): Promise<void> | undefined {
    this.areNew = false;
    const hasNewDevice = observation.changes.some(({ kind }) => kind === "added");
    if (observation.sample.clock < this.#due && !hasNewDevice) return undefined;
    this.#due = observation.sample.clock + READ_INTERVAL_MS;
    return this.#read(observation);
  }

  finish(observation: Observation): Promise<void> {
    return this.#read(observation);
  }

  async #read(observation: Observation): Promise<void> {
    const readable = observation.sample.devices.filter(({ ports }) => ports.length > 0);
    this.devices = await Promise.all(readable.map((sample) => readDevice(observation, sample)));
    this.areNew = true;
  }
}

/** Why a part of sysfs is missing, for a line of what was not checked. */
export function whyMissing({ errors }: DetailedDevice): string {
  return errors[0]?.replace(/\.$/, "") ?? "sysfs does not show it, or the capture lacks it";
}
