// The subnet managers that a sweep found.
import { PORT_CAPABILITIES, SUBNET_ENUMS } from "../../protocol/schema/subnet.ts";
import type { FabricPort } from "./model.ts";
import type { Topology } from "./topology.ts";

/** The ports that say that a subnet manager runs on them. */
export function managerPorts({ ports }: Topology): FabricPort[] {
  return ports.filter(({ endpoint, info }) =>
    endpoint && (endpoint.manager || (info?.CapabilityMask ?? 0) & PORT_CAPABILITIES.IsSM)
  );
}

/** Such as `MASTER`. Undefined if it did not answer SMInfo. */
export function managerState({ endpoint }: FabricPort): string | undefined {
  const state = endpoint?.manager?.SMState;
  if (state === undefined) return undefined;
  return Object.entries(SUBNET_ENUMS.SmState).find(([, value]) => value === state)?.[0] ?? `state ${state}`;
}

export function isMaster(port: FabricPort): boolean {
  return managerState(port) === "MASTER";
}
