// Sweeps a live fabric. It discovers by directed route, which needs no subnet manager, and sends only Gets.
import { RdmamonError } from "../../base/errors.ts";
import { directedGet, type MadHeader, perfGet } from "../../protocol/mad/gets.ts";
import { MAD_ENUMS } from "../../protocol/schema/mad.ts";
import { LAST_UNICAST_LID, MAX_HOPS, PERMISSIVE_LID, PORT_CAPABILITIES } from "../../protocol/schema/subnet.ts";
import { MANAGEMENT_QP } from "../../protocol/schema/transport.ts";
import { MadClient, type RequestLimits } from "../../sources/mad-client.ts";
import type { MadAddress, MadPort, ReceivedMad } from "../../sources/mad-port.ts";
import type { Stamp } from "../../sources/source.ts";
import { SweepBuilder } from "./builder.ts";
import { isActive, isUp } from "./link-rate.ts";
import { addressedPort, type FabricNode, type FabricPort, portsOf, type Sweep } from "./model.ts";

const { CommonAttribute, SubnAttribute, PerfMgtAttribute } = MAD_ENUMS;
const DIRECTED: MadAddress = { lid: PERMISSIVE_LID, qp: 0, serviceLevel: 0 };

export const SWEEP_LIMITS: RequestLimits = { timeout: 500, retries: 3 };

export interface SweepProgress {
  nodes: number;
  /** The ports whose counters were read, and that are to be read. Both are 0 during discovery. */
  portsRead: number;
  portsToRead: number;
}

export interface SweepOptions extends RequestLimits {
  now(): Stamp;
  signal?: AbortSignal;
  /** Only discover nodes and links. */
  skipsCounters?: boolean;
  /** Hears of every reply, so it must be cheap. The object is reused. */
  onProgress?(progress: SweepProgress): void;
}

class Sweeper {
  readonly #client: MadClient;
  readonly #options: SweepOptions;
  readonly #builder: SweepBuilder = new SweepBuilder({
    onEndpoint: (port, isNewNode) => this.#readEndpoint(port, isNewNode),
    onContradiction: (port) => this.#readPortInfo(port),
  });
  readonly #progress: SweepProgress = { nodes: 0, portsRead: 0, portsToRead: 0 };

  constructor(port: MadPort, options: SweepOptions) {
    this.#client = new MadClient(port, options, options.signal);
    this.#options = options;
  }

  async run(): Promise<Sweep | undefined> {
    this.#client.submit(this, {
      address: DIRECTED,
      encode: (tid) => directedGet(SubnAttribute.NodeInfo, 0, [], tid),
      onReply: this.#take,
    });
    await this.#client.drain();
    const discovered = this.#builder.finish();
    // Counters are asked for by LID, which only an active port can do.
    if (!discovered || this.#options.skipsCounters || !isActive(discovered.local)) return discovered;
    for (const node of discovered.nodes) this.#readAgents(node);
    await this.#client.drain();
    return this.#builder.finish();
  }

  readonly #take = ({ mad, from, stamp }: ReceivedMad, header: MadHeader): void => {
    this.#builder.addReply(mad, header, from.lid, (stamp ?? this.#options.now()).time);
    this.#options.onProgress?.(this.#progress);
  };

  /** Asks the node that `port` belongs to. */
  #get(port: FabricPort, attribute: number, modifier: number, then?: () => void): void {
    const { route } = addressedPort(port).endpoint!;
    this.#client.submit(port.node, {
      address: DIRECTED,
      encode: (tid) => directedGet(attribute, modifier, route, tid),
      onReply: (reply, header) => {
        this.#take(reply, header);
        then?.();
      },
    });
  }

  #readEndpoint(endpoint: FabricPort, isNewNode: boolean): void {
    if (isNewNode) {
      this.#progress.nodes++;
      this.#get(endpoint, SubnAttribute.NodeDescription, 0);
    }
    const ports = endpoint.node.type === "switch" ? portsOf(endpoint.node) : [endpoint];
    for (const port of ports) this.#readPortInfo(port);
  }

  #readPortInfo(port: FabricPort): void {
    this.#get(port, SubnAttribute.PortInfo, port.number, () => {
      if (!port.info) return;
      if (port.endpoint && port.info.CapabilityMask & PORT_CAPABILITIES.IsSM) this.#get(port, SubnAttribute.SMInfo, 0);
      const leadsOn = port.node.type === "switch" ? port.number > 0 : port === this.#builder.local;
      if (leadsOn && isUp(port) && !port.peer && !port.wasProbed) this.#probe(port);
    });
  }

  /** Asks who is at the other end of a port's cable. */
  #probe(port: FabricPort): void {
    const route = [...addressedPort(port).endpoint!.route, port.number];
    if (route.length > MAX_HOPS) return;
    this.#client.submit(port.node, {
      address: DIRECTED,
      encode: (tid) => {
        port.wasProbed = true;
        return directedGet(SubnAttribute.NodeInfo, 0, route, tid);
      },
      onReply: this.#take,
      isForwarded: true,
    });
  }

  #readAgents(node: FabricNode): void {
    if (node.type === "switch") return this.#readAgent(node.ports[0]!, portsOf(node).slice(1));
    for (const port of portsOf(node).filter(isActive)) this.#readAgent(port, [port]);
  }

  /** The replies from a LID that two ports claim could be either's, so it is not asked. */
  #readAgent(owner: FabricPort, ports: readonly FabricPort[]): void {
    const lid = owner.info?.LID ?? 0;
    if (lid > LAST_UNICAST_LID || ports.length === 0 || this.#builder.ownerOf(lid) !== owner) return;
    const address = { lid, qp: MANAGEMENT_QP, serviceLevel: 0 };
    this.#progress.portsToRead += ports.length;
    this.#client.submit(owner.node, {
      address,
      encode: (tid) => perfGet(CommonAttribute.ClassPortInfo, ports[0].number, tid),
      onReply: (reply, header) => {
        this.#take(reply, header);
        for (const port of ports) this.#readCounters(port, address);
      },
    });
  }

  #readCounters(port: FabricPort, address: MadAddress): void {
    const { agent } = addressedPort(port).endpoint!;
    if (!agent) return;
    const get = (attribute: number, then?: () => void): void => {
      this.#client.submit(port.node, {
        address,
        encode: (tid) => perfGet(attribute, port.number, tid),
        onReply: (reply, header) => {
          this.#take(reply, header);
          then?.();
        },
      });
    };
    const getBasic = (): void => get(PerfMgtAttribute.PortCounters, () => this.#progress.portsRead++);
    if (agent.isAllWide) {
      get(PerfMgtAttribute.PortCountersExtended, () => {
        if (port.counters?.extended) this.#progress.portsRead++;
        else getBasic();
      });
      return;
    }
    getBasic();
    // Of a port that is down, only the errors are of interest.
    if (agent.extended && isUp(port)) get(PerfMgtAttribute.PortCountersExtended);
  }
}

/** Discovers the fabric that `port` is on, and reads its counters. If the signal aborts, it returns what it has. */
export async function sweepFabric(port: MadPort, options: SweepOptions): Promise<Sweep> {
  const name = `${port.device}/${port.number}`;
  if (port.isEthernet) {
    throw new RdmamonError(
      "unavailable",
      `${name} is a RoCE port, and Ethernet has no subnet management to discover it by. Name an InfiniBand port.`,
    );
  }
  const sweep = await new Sweeper(port, options).run();
  if (sweep) return sweep;
  throw new RdmamonError(
    "timeout",
    `${name} did not answer a subnet management query of its own. A virtual function, or a port with an M_Key, ` +
      "cannot sweep: use a physical port on a host that may manage the fabric.",
  );
}
