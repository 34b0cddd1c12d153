// In switchdev mode mlx5 has a port for each virtual function. The PMA files of each give the physical function's numbers.
import type { Batch } from "./batch.ts";
import type { PortSample } from "./types.ts";

interface RawPort {
  port: number | null;
  link: Partial<PortSample>;
  batches: readonly Batch[];
}

/** No mlx5 adapter has more Ethernet ports of its own on one device. */
const MAX_PHYSICAL_PORTS: number = 2;

/** The port that has the physical link, if the device's other ports are representors. */
export function uplinkOf(ports: readonly RawPort[], isMlx5: boolean): number | undefined {
  const numbered = ports.filter(({ port }) => port !== null);
  if (numbered.length < 2) return undefined;
  const hasVportCounters = numbered.some(({ batches }) =>
    batches.some(({ keys }) => keys.some(({ name }) => name.startsWith("vport_")))
  );
  // Older firmware gives a representor no counters of its own.
  const hasTooManyPorts = isMlx5 && numbered.length > MAX_PHYSICAL_PORTS && numbered[0].link.linkLayer === "Ethernet";
  return hasVportCounters || hasTooManyPorts ? numbered[0].port! : undefined;
}

/** Leaves the PMA's traffic and errors to the uplink, so that each is counted once. */
export function markAsRepresentor(port: PortSample, uplink: number): void {
  port.isRepresentor = true;
  port.traffic = {};
  for (const counter of port.counters) {
    if (counter.group === "pma" || counter.group === "pma_ext") counter.supersededBy = `ports/${uplink}/${counter.id}`;
  }
}
