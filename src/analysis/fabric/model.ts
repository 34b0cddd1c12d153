// What one sweep saw of a fabric. It is built from MADs alone, so a capture gives the same as the live sweep did.
import type { PortAgent, PortCounters } from "./counters.ts";

export type NodeType = "switch" | "adapter" | "router";

export interface FabricNode {
  /** `0x` and 16 hexadecimal digits. A fault can give two nodes the same. */
  guid: string;
  type: NodeType;
  vendorId: number;
  deviceId: number;
  portCount: number;
  /** Text from the node itself. Absent if it did not answer. */
  description?: string;
  /** By number. A switch has all, from its own port 0 on. Any other node has those by which it was reached. */
  ports: (FabricPort | undefined)[];
}

export const PORT_INFO_FIELDS = [
  "LID",
  "LMC",
  "MasterSMLID",
  "CapabilityMask",
  "CapabilityMask2",
  "PortState",
  "PortPhysicalState",
  "LinkWidthActive",
  "LinkWidthSupported",
  "LinkSpeedActive",
  "LinkSpeedSupported",
  "LinkSpeedExtActive",
  "LinkSpeedExtSupported",
  "LinkSpeedExtActive2",
] as const;

export type PortInfo = Record<(typeof PORT_INFO_FIELDS)[number], number>;

/** A port with an address of its own: a switch's port 0, or any port of another node. */
export interface Endpoint {
  guid: string;
  /** The directed route to it: the port by which to leave each node. */
  route: readonly number[];
  /** Its PerfMgt agent, once that has answered. */
  agent?: PortAgent;
  /** The SMInfo of a subnet manager that runs on it. */
  manager?: { SMState: number; Priority: number };
}

export interface FabricPort {
  node: FabricNode;
  number: number;
  endpoint: Endpoint | undefined;
  info: PortInfo | undefined;
  /** The other end of its cable. */
  peer: FabricPort | undefined;
  /** NodeInfo was asked for through it. */
  wasProbed: boolean;
  /** Who answered then. */
  neighbor: { guid: string; port: number } | undefined;
  counters: PortCounters | undefined;
}

export interface Sweep {
  /** The times of the first and the last reply, in milliseconds since 1970. */
  start: number;
  end: number;
  /** The port that the sweep was sent from. */
  local: FabricPort;
  nodes: FabricNode[];
}

export function portsOf(node: FabricNode): FabricPort[] {
  return node.ports.filter((port) => port !== undefined);
}

/** The port whose LID and capabilities stand for this one. */
export function addressedPort(port: FabricPort): FabricPort {
  return port.node.type === "switch" ? port.node.ports[0]! : port;
}

/** Undefined until a subnet manager has assigned one. */
export function lidOf(port: FabricPort): number | undefined {
  return addressedPort(port).info?.LID || undefined;
}

/** Names a port across sweeps. */
export function portKey({ node, number }: FabricPort): string {
  return `${node.guid}/${number}`;
}

export function formatGuid(guid: bigint): string {
  return `0x${guid.toString(16).padStart(16, "0")}`;
}
