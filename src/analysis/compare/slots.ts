// Decides which device of one host stands for which of another.
import { groupBy } from "../../base/group-by.ts";
import type { DeviceProfile, HostProfile } from "./profile.ts";

/** A host's devices, by the name that each has on most hosts. */
export type Slots = Map<string, DeviceProfile>;

const byNumbers: (a: string, b: string) => number = new Intl.Collator("en", { numeric: true }).compare;

/** Sorts `mlx5_2` before `mlx5_10`. */
export function sortedNames(names: Iterable<string>): string[] {
  return [...names].sort(byNumbers);
}

export function deviceNamesOf({ devices }: HostProfile): string[] {
  return sortedNames(devices.map(({ name }) => name));
}

function inBusOrder(devices: readonly DeviceProfile[]): DeviceProfile[] {
  return devices.toSorted((a, b) => {
    if (a.pciAddress === b.pciAddress) return byNumbers(a.name, b.name);
    return (a.pciAddress ?? "") < (b.pciAddress ?? "") ? -1 : 1;
  });
}

/** By name; failing that by PCI address; and failing that by order, if as many are left on both sides. */
function matchDevices({ devices }: HostProfile, usual: readonly DeviceProfile[]): Slots {
  const slots: Slots = new Map(devices.map((device) => [device.name, device]));
  const usualNames = new Set(usual.map(({ name }) => name));
  const vacant = inBusOrder(usual.filter(({ name }) => !slots.has(name)));
  const strangers = inBusOrder(devices.filter(({ name }) => !usualNames.has(name)));
  for (const [i, device] of strangers.entries()) {
    const sameAddress = vacant.find(({ pciAddress }) => pciAddress !== undefined && pciAddress === device.pciAddress);
    const twin = sameAddress ?? (vacant.length === strangers.length ? vacant[i] : undefined);
    if (!twin || slots.has(twin.name)) continue;
    slots.delete(device.name);
    slots.set(twin.name, device);
  }
  return slots;
}

export function assignSlots(profiles: readonly HostProfile[]): Map<HostProfile, Slots> {
  const alike = [...groupBy(profiles, (profile) => deviceNamesOf(profile).join("\0")).values()];
  const [usual] = alike.sort((a, b) => b.length - a.length)[0] ?? [];
  return new Map(profiles.map((profile) => [profile, matchDevices(profile, usual.devices)]));
}
