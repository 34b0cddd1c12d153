// The PCIe path from a card up to its root port.
import type { SysfsFiles } from "../../sources/source.ts";
import { textOf } from "../counters/sysfs-values.ts";

/** A link's lanes, and its speed in GT/s. */
export interface PcieRate {
  width: number;
  speed: number;
}

export const AER_SEVERITIES = ["correctable", "nonfatal", "fatal"] as const;
export type AerSeverity = typeof AER_SEVERITIES[number];

/** The card, or a bridge above it. */
export interface PciFunction {
  address?: string;
  /** Absent where it shows no link, as a virtual function does. */
  current?: PcieRate;
  max?: PcieRate;
  /** A hypervisor made it up, so its link says nothing of the hardware. */
  isEmulated: boolean;
  /** The errors that AER has counted since boot. */
  errors: Partial<Record<AerSeverity, number>>;
  /** The ACS control register; 0 without ACS; absent where it could not be read. */
  acsControl?: number;
}

/** One physical link. A switch joins two of them. */
export interface PcieLink {
  lower: PciFunction;
  /** Absent where the bridge is hidden, as in most virtual machines and in older recordings. */
  upper?: PciFunction;
  current: PcieRate;
  /** The most that both ends can do. It is absent where one end is not known. */
  possible?: PcieRate;
}

/** The vendors of the bridges that QEMU (Red Hat, Texas Instruments), VMware and Amazon present. */
const HYPERVISOR_VENDORS: readonly (string | undefined)[] = ["0x1b36", "0x104c", "0x15ad", "0x1d0f"];
/** A register that reads all ones gives a greater width. */
const MAX_WIDTH = 32;

function rateIn(files: SysfsFiles, prefix: string): PcieRate | undefined {
  const width = Number(textOf(files, `${prefix}_link_width`));
  const speed = Number.parseFloat(textOf(files, `${prefix}_link_speed`) ?? "");
  return width > 0 && width <= MAX_WIDTH && speed > 0 ? { width, speed } : undefined;
}

/** The file has a line for each cause, and one with their total. */
function aerTotal(text: string | undefined): number | undefined {
  const rows = [...text?.matchAll(/^(.+?) +(\d+)$/gm) ?? []];
  if (rows.length === 0) return undefined;
  const counts = new Map(rows.map(([, name, count]) => [name, Number(count)]));
  const totalName = [...counts.keys()].find((name) => name.startsWith("TOTAL_"));
  const total = totalName ? counts.get(totalName)! : [...counts.values()].reduce((sum, count) => sum + count);
  // An advisory error comes from a program that probes a missing register, and says nothing of the link.
  return Math.max(0, total - (counts.get("NonFatalErr") ?? 0));
}

function functionIn(files: SysfsFiles, folder: string): PciFunction {
  const acs = textOf(files, `${folder}/acs_control`);
  const errors = AER_SEVERITIES.map((severity) => [severity, aerTotal(textOf(files, `${folder}/aer_dev_${severity}`))]);
  return {
    address: textOf(files, `${folder}/address`),
    current: rateIn(files, `${folder}/current`),
    max: rateIn(files, `${folder}/max`),
    isEmulated: HYPERVISOR_VENDORS.includes(textOf(files, `${folder}/vendor`)),
    errors: Object.fromEntries(errors.filter(([, total]) => total !== undefined)),
    acsControl: acs === undefined ? undefined : Number(acs) || 0,
  };
}

/** The card first. Without the `hardware` part of sysfs, the `info` part still shows the card. */
export function pciPathIn(info: SysfsFiles, hardware: SysfsFiles = {}): PciFunction[] {
  const path: PciFunction[] = [];
  while (textOf(hardware, `pci/${path.length}/address`)) path.push(functionIn(hardware, `pci/${path.length}`));
  if (path.length > 0 || !textOf(info, "device/max_link_width")) return path;
  return [{ ...functionIn(info, "device"), address: textOf(info, "device") }];
}

function lesser(a: PcieRate, b: PcieRate = a): PcieRate {
  return { width: Math.min(a.width, b.width), speed: Math.min(a.speed, b.speed) };
}

/** The links that show a rate, from the card upwards. The two ports of one switch have no link between them. */
export function linksOf(path: readonly PciFunction[]): PcieLink[] {
  const links: PcieLink[] = [];
  for (let hop = 0; hop < path.length; hop += 2) {
    const lower = path[hop];
    const upper = path.at(hop + 1)?.isEmulated ? undefined : path.at(hop + 1);
    if (!lower.current || (hop > 0 && (lower.isEmulated || !upper))) continue;
    const possible = lower.max && upper?.max && lesser(lower.max, upper.max);
    links.push({ lower, upper, current: lesser(lower.current, upper?.current), possible });
  }
  return links;
}

/** Bytes a second in each direction, less the line code: 8b/10b up to 5 GT/s, and 128b/130b above. */
export function bandwidthOf({ width, speed }: PcieRate): number {
  return width * speed * 1e9 / 8 * (speed <= 5 ? 8 / 10 : 128 / 130);
}

export function narrowestOf(links: readonly PcieLink[]): PcieLink | undefined {
  return links.toSorted((a, b) => bandwidthOf(a.current) - bandwidthOf(b.current))[0];
}

export function isBelow(rate: PcieRate, other: PcieRate): boolean {
  return rate.width < other.width || rate.speed < other.speed;
}

/** `x16 at 32 GT/s`. */
export function formatPcieRate({ width, speed }: PcieRate): string {
  return `x${width} at ${speed} GT/s`;
}
