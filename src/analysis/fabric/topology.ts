// A sweep put in order: its nodes named and sorted into tiers, and each cable once.
import { type LinkRate, rateOf } from "./link-rate.ts";
import { type FabricNode, type FabricPort, portsOf, type Sweep } from "./model.ts";
import { nameOf, type NodeNames } from "./names.ts";
import { switchTiers } from "./tiers.ts";

export interface Link {
  /** A switch comes before its host, and a leaf before its spine. */
  ends: readonly [FabricPort, FabricPort];
  /** Undefined if neither end's PortInfo tells. */
  rate: LinkRate | undefined;
}

interface NodeFacts {
  name: string;
  tier: number;
  sortKey: string;
  index: number;
}

/** Puts `leaf2` before `leaf10`. Intl.Collator does too, but takes longer to load than the sort takes. */
function naturalKey(name: string): string {
  return name.replace(/\d+/g, (digits) => digits.padStart(10, "0"));
}

export class Topology {
  readonly sweep: Sweep;
  /** The switches from the leaves up, then the other nodes, each by name. */
  readonly nodes: readonly FabricNode[];
  /** Every port, in the order of the nodes. */
  readonly ports: readonly FabricPort[];
  readonly links: readonly Link[];
  readonly #facts: Map<FabricNode, NodeFacts> = new Map();
  readonly #links: Map<FabricPort, Link> = new Map();
  readonly #sharedNames: Set<string> = new Set();

  constructor(sweep: Sweep, names: NodeNames) {
    this.sweep = sweep;
    const tiers = switchTiers(sweep.nodes);
    const seenNames = new Set<string>();
    for (const node of sweep.nodes) {
      const name = nameOf(node, names);
      const tier = tiers.get(node) ?? 0;
      const rank = node.type === "switch" ? String(tier).padStart(3, "0") : "host";
      this.#facts.set(node, { name, tier, sortKey: `${rank} ${naturalKey(name)} ${node.guid}`, index: 0 });
      if (seenNames.has(name)) this.#sharedNames.add(name);
      seenNames.add(name);
    }
    const byKey = [...this.#facts].sort(([, a], [, b]) => a.sortKey < b.sortKey ? -1 : Number(a.sortKey > b.sortKey));
    for (const [index, [, facts]] of byKey.entries()) facts.index = index;
    this.nodes = byKey.map(([node]) => node);
    this.ports = this.nodes.flatMap(portsOf);
    this.links = this.#findLinks();
  }

  #findLinks(): Link[] {
    const links: Link[] = [];
    for (const port of this.ports) {
      const { peer } = port;
      if (!peer || this.#links.has(port)) continue;
      const link: Link = { ends: [port, peer], rate: rateOf(port) ?? rateOf(peer) };
      this.#links.set(port, link);
      this.#links.set(peer, link);
      links.push(link);
    }
    return links;
  }

  name(node: FabricNode): string {
    return this.#facts.get(node)!.name;
  }

  /** Its place in `nodes`. */
  indexOf(node: FabricNode): number {
    return this.#facts.get(node)!.index;
  }

  /** 0 for a host, 1 for a leaf, and one more for each step up. */
  tier(node: FabricNode): number {
    return this.#facts.get(node)!.tier;
  }

  linkAt(port: FabricPort): Link | undefined {
    return this.#links.get(port);
  }

  /** The node's name, with its GUID if others have that name too, as unconfigured switches do. */
  nodeLabel(node: FabricNode): string {
    const name = this.name(node);
    return this.#sharedNames.has(name) ? `${name} (${node.guid})` : name;
  }

  /** `leaf2/14`. */
  portLabel(port: FabricPort): string {
    return `${this.nodeLabel(port.node)}/${port.number}`;
  }

  /** The ends of the port's link, or the port alone if it has none. */
  endsAt(port: FabricPort): readonly FabricPort[] {
    return this.linkAt(port)?.ends ?? [port];
  }

  /** `leaf2/14 ↔ spine2/2`. */
  label(ends: readonly FabricPort[]): string {
    return ends.map((port) => this.portLabel(port)).join(" ↔ ");
  }
}
