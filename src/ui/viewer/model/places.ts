// Events and findings call a device by the name that it had then. The viewer calls it by its last.
import type { PortHistory, Timeline } from "./history.ts";

export interface Place {
  device?: string;
  port?: number | null;
}

export function portsOf({ devices }: Timeline): PortHistory[] {
  return devices.flatMap(({ ports }) => ports);
}

/** How far from `time` the port's device had this name. It is infinite if it never had. */
function distance({ namings }: PortHistory, device: string, time: number): number {
  const gaps = namings.filter(({ name }) => name === device).map(({ start, end }) =>
    Math.max(0, start - time, time - end)
  );
  return Math.min(...gaps);
}

/**
 * The ports that a place means at a time, since a name can pass from one device to another. What names no device
 * means every port, and what names no port means all of its device's.
 */
export function portsAt(ports: readonly PortHistory[], { device, port }: Place, time: number): PortHistory[] {
  if (device === undefined) return [...ports];
  const candidates = ports.filter((other) => (port ?? other.port) === other.port);
  const distances = candidates.map((other) => distance(other, device, time)), nearest = Math.min(...distances);
  return candidates.filter((_, i) => distances[i] === nearest && nearest < Infinity);
}
