// Builds a sweep from replies. The live sweep and the reader of captures both feed it, and so cannot disagree.
import { MadReader } from "../../protocol/core/mad-fields.ts";
import { attributeField, attributeReader, FIRST_HOP, type MadHeader } from "../../protocol/mad/gets.ts";
import { MAD_ENUMS, MAD_SIZE } from "../../protocol/schema/mad.ts";
import { MAX_HOPS, PERMISSIVE_LID, SMP_ROUTES } from "../../protocol/schema/subnet.ts";
import { agentWith } from "./counters.ts";
import { addressedPort, type FabricPort, formatGuid, type NodeType, PORT_INFO_FIELDS, type Sweep } from "./model.ts";
import { type NodeInfo, Wiring, type WiringListener } from "./wiring.ts";

const { Class, CommonAttribute, SubnAttribute, PerfMgtAttribute, NodeType: NODE_TYPES } = MAD_ENUMS;

const NODE_INFO = attributeReader("NodeInfo", ["NodeType", "NumPorts", "LocalPortNum", "VendorID", "DeviceID"]);
const NODE_GUIDS = attributeReader("NodeInfo", ["NodeGUID", "PortGUID"]);
const PORT_INFO = attributeReader("PortInfo", PORT_INFO_FIELDS);
const SM_INFO = attributeReader("SMInfo", ["SMState", "Priority"]);
const CLASS_PORT_INFO = attributeReader("ClassPortInfo", ["CapabilityMask", "CapabilityMask2"]);
const PORT_SELECT = attributeReader("PortCounters", ["PortSelect"]);
const ROUTE_ENDS = new MadReader({ from: SMP_ROUTES.SubnDirected.DrSLID, to: SMP_ROUTES.SubnDirected.DrDLID });
const DESCRIPTION = attributeField("NodeDescription", "NodeString");

const TYPE_NAMES: ReadonlyMap<number, NodeType> = new Map([
  [NODE_TYPES.CA, "adapter"],
  [NODE_TYPES.SWITCH, "switch"],
  [NODE_TYPES.ROUTER, "router"],
]);
/** PortInfo's modifier has flags above the port's number. */
const PORT_MODIFIER_MASK = 0xff;

const utf8 = new TextDecoder();

/** Undefined for an answer that no node can give. */
function readNodeInfo(mad: Uint8Array, hopCount: number): NodeInfo | undefined {
  const { NodeType, NumPorts, LocalPortNum, VendorID, DeviceID } = NODE_INFO.numbers(mad);
  const { NodeGUID, PortGUID } = NODE_GUIDS.bigints(mad);
  const type = TYPE_NAMES.get(NodeType);
  const lowestPort = type === "switch" && hopCount === 0 ? 0 : 1;
  if (!type || LocalPortNum < lowestPort || LocalPortNum > NumPorts) return undefined;
  const guid = formatGuid(NodeGUID);
  const portGuid = PortGUID === NodeGUID ? guid : formatGuid(PortGUID);
  return { guid, portGuid, type, portCount: NumPorts, port: LocalPortNum, vendorId: VendorID, deviceId: DeviceID };
}

function readDescription(mad: Uint8Array): string {
  const bytes = mad.subarray(DESCRIPTION.bit / 8, (DESCRIPTION.bit + DESCRIPTION.width) / 8);
  const end = bytes.indexOf(0);
  return utf8.decode(end < 0 ? bytes : bytes.subarray(0, end));
}

/** A route that begins or ends by LID does not start at the local port. */
export function isPurelyDirected(mad: Uint8Array): boolean {
  const { from, to } = ROUTE_ENDS.numbers(mad);
  return from === PERMISSIVE_LID && to === PERMISSIVE_LID;
}

/** Every sweep begins by asking the local node who it is. */
export function startsSweep({ class: madClass, attribute, hopCount, status }: MadHeader): boolean {
  return madClass === Class.SubnDirected && attribute === SubnAttribute.NodeInfo && hopCount === 0 && status === 0;
}

export class SweepBuilder {
  readonly #listener: WiringListener | undefined;
  /** The endpoints that claim each base LID. */
  readonly #byLid: Map<number, FabricPort[]> = new Map();
  #wiring: Wiring | undefined;
  #start = 0;
  #end = 0;

  constructor(listener?: WiringListener) {
    this.#listener = listener;
  }

  /** Undefined until the local node has answered. */
  get local(): FabricPort | undefined {
    return this.#wiring?.local;
  }

  /** The endpoint that has this LID, unless none or several have. */
  ownerOf(lid: number): FabricPort | undefined {
    const owners = this.#byLid.get(lid);
    return owners?.length === 1 ? owners[0] : undefined;
  }

  /** Notes a request in a capture, which tells a node that did not answer from one that was never asked. */
  addRequest(mad: Uint8Array, header: MadHeader): void {
    if (header.class !== Class.SubnDirected || header.attribute !== SubnAttribute.NodeInfo) return;
    const exit = this.#lastExit(mad, header.hopCount);
    if (exit) exit.wasProbed = true;
  }

  /** `lid` is the sender's, and `time` is in milliseconds since 1970. What is no part of a sweep is ignored. */
  addReply(mad: Uint8Array, header: MadHeader, lid: number, time: number): void {
    if (mad.length !== MAD_SIZE) return;
    if (!this.#wiring) return this.#begin(mad, header, time);
    if (header.class === Class.SubnDirected) this.#addDirected(mad, header);
    else if (header.class === Class.Subn) this.#addAttribute(this.ownerOf(lid), mad, header);
    else if (header.class === Class.PerfMgt) this.#addPerfMgt(this.ownerOf(lid), mad, header, time);
    else return;
    this.#end = Math.max(this.#end, time);
  }

  /** The sweep so far. Undefined if the local node has not answered. */
  finish(): Sweep | undefined {
    if (!this.#wiring) return undefined;
    this.#wiring.finish();
    return { start: this.#start, end: this.#end, local: this.#wiring.local, nodes: this.#wiring.nodes };
  }

  #begin(mad: Uint8Array, header: MadHeader, time: number): void {
    const info = startsSweep(header) ? readNodeInfo(mad, 0) : undefined;
    if (!info) return;
    this.#start = time;
    this.#end = time;
    this.#wiring = new Wiring(info, this.#listener);
  }

  /** The port by which a directed route leaves the last node but one. Only switches forward. */
  #lastExit(mad: Uint8Array, hopCount: number): FabricPort | undefined {
    if (!this.#wiring || hopCount === 0 || hopCount > MAX_HOPS) return undefined;
    let exit = this.#wiring.local.node.ports[mad[FIRST_HOP]];
    for (let hop = 1; exit && hop < hopCount; hop++) {
      const node = this.#wiring.farEnd(exit)?.node;
      exit = node?.type === "switch" ? node.ports[mad[FIRST_HOP + hop]] : undefined;
    }
    return exit?.number === 0 ? undefined : exit;
  }

  #addDirected(mad: Uint8Array, header: MadHeader): void {
    const wiring = this.#wiring!;
    const { hopCount, attribute, status } = header;
    if (hopCount === 0) return this.#addAttribute(wiring.local, mad, header);
    const exit = this.#lastExit(mad, hopCount);
    if (!exit) return;
    if (attribute !== SubnAttribute.NodeInfo) return this.#addAttribute(wiring.farEnd(exit), mad, header);
    const info = status === 0 ? readNodeInfo(mad, hopCount) : undefined;
    if (!info) return;
    const route: number[] = [];
    for (let hop = 0; hop < hopCount; hop++) route.push(mad[FIRST_HOP + hop]);
    wiring.addNeighbor(exit, info, route);
  }

  /** `entry` is the port by which the request came in. */
  #addAttribute(entry: FabricPort | undefined, mad: Uint8Array, { attribute, modifier, status }: MadHeader): void {
    if (!entry || status !== 0) return;
    const { node } = entry;
    if (attribute === SubnAttribute.NodeDescription) {
      node.description = readDescription(mad);
    } else if (attribute === SubnAttribute.SMInfo) {
      addressedPort(entry).endpoint!.manager = SM_INFO.numbers(mad);
    } else if (attribute === SubnAttribute.PortInfo) {
      const number = modifier & PORT_MODIFIER_MASK;
      // To an adapter, 0 means the port that was asked.
      const port = number === 0 ? addressedPort(entry) : node.ports[number];
      if (port) this.#addPortInfo(port, mad);
    }
  }

  #addPortInfo(port: FabricPort, mad: Uint8Array): void {
    const oldLid = port.info?.LID ?? 0;
    port.info = PORT_INFO.numbers(mad);
    const { LID } = port.info;
    if (port.endpoint && LID !== oldLid) {
      if (oldLid !== 0) this.#byLid.set(oldLid, this.#byLid.get(oldLid)!.filter((owner) => owner !== port));
      const owners = this.#byLid.get(LID);
      if (owners) owners.push(port);
      else if (LID !== 0) this.#byLid.set(LID, [port]);
    }
    this.#wiring!.reconsider(port);
  }

  #addPerfMgt(owner: FabricPort | undefined, mad: Uint8Array, { attribute, status }: MadHeader, time: number): void {
    const endpoint = owner?.endpoint;
    if (!endpoint) return;
    if (attribute === CommonAttribute.ClassPortInfo) {
      const { CapabilityMask, CapabilityMask2 } = CLASS_PORT_INFO.numbers(mad);
      // An agent that refuses to say what it can do may still have the mandatory counters.
      endpoint.agent = agentWith(
        status === 0 ? { mask: CapabilityMask, mask2: CapabilityMask2 } : { mask: 0, mask2: 0 },
      );
      return;
    }
    const { agent } = endpoint;
    const isExtended = attribute === PerfMgtAttribute.PortCountersExtended;
    if (!agent || !(isExtended || attribute === PerfMgtAttribute.PortCounters)) return;
    const port = owner.node.ports[PORT_SELECT.numbers(mad).PortSelect];
    if (!port || status === MAD_ENUMS.Status.BUSY) return;
    const counters = port.counters ?? { agent, time, basic: undefined, extended: undefined, lacksExtended: false };
    port.counters = counters;
    counters.time = time;
    if (!isExtended) {
      if (status === 0) counters.basic = agent.basic.bigints(mad);
    } else if (status === 0) {
      counters.extended = agent.extended?.bigints(mad);
      counters.lacksExtended = false;
    } else {
      counters.lacksExtended = counters.extended === undefined;
    }
  }
}
