// Works out nodes and cables from the answers to NodeInfo. A known GUID is usually a node that was reached by another
// route, but it can be a second node with the same GUID. What the known node's own port sees tells which.
import { RdmamonError } from "../../base/errors.ts";
import { formatCount } from "../../base/units.ts";
import { LAST_UNICAST_LID, SUBNET_ENUMS } from "../../protocol/schema/subnet.ts";
import type { FabricNode, FabricPort, NodeType } from "./model.ts";

export interface NodeInfo {
  guid: string;
  portGuid: string;
  type: NodeType;
  portCount: number;
  /** The port by which the request came in. */
  port: number;
  vendorId: number;
  deviceId: number;
}

/** What a live sweep must follow up. */
export interface WiringListener {
  /** A new switch's port 0, or a newly reached port of another node. */
  onEndpoint(port: FabricPort, isNewNode: boolean): void;
  /** The port read as down, yet a request seems to have come in by it. Its link may have come up meanwhile. */
  onContradiction(port: FabricPort): void;
}

/** An answer that came through the port `from`. */
interface Arrival {
  from: FabricPort;
  info: NodeInfo;
  route: readonly number[];
  /** The ports that were read again for it. */
  rechecked?: FabricPort[];
}

/** Each arrival is compared with every node of its GUID, so a flood of duplicates must not grow without bound. */
const MAX_NODES_PER_GUID = 4096;
/** Each node needs a LID. */
const MAX_NODES = LAST_UNICAST_LID;
/** Twice what three full tiers over so many hosts have. Each port is kept in memory, used or not. */
const MAX_PORTS = 524_288;

function createPort(node: FabricNode, number: number): FabricPort {
  return {
    node,
    number,
    endpoint: undefined,
    info: undefined,
    peer: undefined,
    wasProbed: false,
    neighbor: undefined,
    counters: undefined,
  };
}

function connect(a: FabricPort, b: FabricPort): void {
  a.peer = b;
  b.peer = a;
}

export class Wiring {
  readonly nodes: FabricNode[] = [];
  readonly local: FabricPort;
  readonly #listener: WiringListener | undefined;
  readonly #byGuid: Map<string, FabricNode[]> = new Map();
  /** Arrivals that wait to learn what a switch's port sees. */
  readonly #waiting: Map<FabricPort, Arrival[]> = new Map();
  /** For the port that such an arrival came through: the port that it waits for. */
  readonly #likelyPeers: Map<FabricPort, FabricPort> = new Map();
  #portCount = 0;

  constructor(local: NodeInfo, listener?: WiringListener) {
    this.#listener = listener;
    this.local = this.#addNode(local, []);
  }

  /** The port that a request which leaves by `port` comes in by. */
  farEnd(port: FabricPort): FabricPort | undefined {
    return port.peer ?? this.#likelyPeers.get(port);
  }

  /** Takes the answer to a NodeInfo request that left by `from`, on `route`. */
  addNeighbor(from: FabricPort, info: NodeInfo, route: readonly number[]): void {
    if (from.neighbor) return;
    from.neighbor = { guid: info.guid, port: info.port };
    this.#place({ from, info, route });
    this.reconsider(from);
  }

  /** More is known of this port, which may decide the arrivals that wait for it. */
  reconsider(port: FabricPort): void {
    const arrivals = this.#waiting.get(port);
    if (!arrivals) return;
    this.#waiting.delete(port);
    for (const arrival of arrivals) {
      this.#likelyPeers.delete(arrival.from);
      this.#place(arrival);
    }
  }

  /** No more answers will come. A cable that was seen from one end only is taken as seen. */
  finish(): void {
    for (const [from, port] of this.#likelyPeers) {
      if (!from.peer && !port.peer) connect(from, port);
    }
    this.#likelyPeers.clear();
    this.#waiting.clear();
  }

  #place(arrival: Arrival): void {
    const { from, info, route } = arrival;
    if (from.peer) return;
    const namesakes = this.#byGuid.get(info.guid) ?? [];
    for (const node of namesakes) {
      if (node.type === info.type && node.portCount === info.portCount && this.#tryNode(node, arrival)) return;
    }
    if (namesakes.length < MAX_NODES_PER_GUID) connect(from, this.#addNode(info, route));
  }

  /** Returns false if the arrival cannot have been at this node. */
  #tryNode(node: FabricNode, arrival: Arrival): boolean {
    const { from, info, route } = arrival;
    const port = node.ports[info.port];
    if (!port) {
      connect(from, this.#addEndpoint(node, info, route, false));
      return true;
    }
    if (port === from) return false;
    const seen = port.peer ? { guid: port.peer.node.guid, port: port.peer.number } : port.neighbor;
    if (seen) {
      if (seen.guid !== from.node.guid || seen.port !== from.number) return false;
      // If it has a peer already, both ends have namesakes. Following that would copy the whole fabric.
      if (!port.peer) connect(from, port);
      return true;
    }
    const isDown = port.info?.PortState === SUBNET_ENUMS.LinkState.DOWN;
    if (isDown && arrival.rechecked?.includes(port)) return false;
    this.#waiting.set(port, [...this.#waiting.get(port) ?? [], arrival]);
    this.#likelyPeers.set(from, port);
    if (isDown) {
      arrival.rechecked = [...arrival.rechecked ?? [], port];
      this.#listener?.onContradiction(port);
    }
    return true;
  }

  #checkRoom(morePorts: number): void {
    this.#portCount += morePorts;
    const isFull = this.nodes.length >= MAX_NODES;
    if (!isFull && this.#portCount <= MAX_PORTS) return;
    throw new RdmamonError(
      "too_large",
      `The fabric has over ${isFull ? `${formatCount(MAX_NODES)} nodes` : `${formatCount(MAX_PORTS)} ports`}, the ` +
        "most that a sweep takes. A subnet is not that large: look for a node that keeps changing its GUID.",
    );
  }

  /** Returns the port by which the node was reached. */
  #addNode(info: NodeInfo, route: readonly number[]): FabricPort {
    const { guid, type, vendorId, deviceId, portCount } = info;
    this.#checkRoom(portCount);
    const node: FabricNode = { guid, type, vendorId, deviceId, portCount, description: undefined, ports: [] };
    this.nodes.push(node);
    const namesakes = this.#byGuid.get(guid);
    if (namesakes) namesakes.push(node);
    else this.#byGuid.set(guid, [node]);
    if (type === "switch") node.ports = Array.from({ length: portCount + 1 }, (_, number) => createPort(node, number));
    this.#addEndpoint(node, info, route, true);
    return node.ports[info.port]!;
  }

  #addEndpoint(node: FabricNode, info: NodeInfo, route: readonly number[], isNewNode: boolean): FabricPort {
    const number = node.type === "switch" ? 0 : info.port;
    const port = node.ports[number] ?? createPort(node, number);
    node.ports[number] = port;
    port.endpoint = { guid: info.portGuid, route, agent: undefined, manager: undefined };
    this.#listener?.onEndpoint(port, isNewNode);
    return port;
  }
}
