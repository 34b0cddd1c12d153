// Sorts switches into tiers: the leaves, which hold the hosts, are 1, their spines 2, and so on.
import type { FabricNode } from "./model.ts";

interface Neighborhood {
  hosts: number;
  switches: Set<FabricNode>;
}

function neighborhoodOf(node: FabricNode): Neighborhood {
  const neighborhood: Neighborhood = { hosts: 0, switches: new Set() };
  for (const port of node.ports) {
    const other = port?.peer?.node;
    if (other?.type === "switch") neighborhood.switches.add(other);
    else if (other) neighborhood.hosts++;
  }
  return neighborhood;
}

/** A spine can hold a few hosts too, such as the subnet manager's. It has fewer than the leaves around it. */
function isLeaf({ hosts, switches }: Neighborhood, all: ReadonlyMap<FabricNode, Neighborhood>): boolean {
  if (hosts === 0) return false;
  const fullerNeighbors = [...switches].filter((other) => all.get(other)!.hosts > hosts).length;
  return fullerNeighbors < 2 || hosts > switches.size;
}

/** A switch that no leaf leads to counts as a leaf. */
export function switchTiers(nodes: readonly FabricNode[]): Map<FabricNode, number> {
  const switches = nodes.filter(({ type }) => type === "switch");
  const neighborhoods = new Map(switches.map((node) => [node, neighborhoodOf(node)]));
  const leaves = switches.filter((node) => isLeaf(neighborhoods.get(node)!, neighborhoods));
  const tiers = new Map(leaves.map((leaf) => [leaf, 1]));
  // A map's iterator also visits what is added meanwhile, which makes this a breadth-first search.
  for (const [node, tier] of tiers) {
    for (const neighbor of neighborhoods.get(node)!.switches) {
      if (!tiers.has(neighbor)) tiers.set(neighbor, tier + 1);
    }
  }
  for (const node of switches) {
    if (!tiers.has(node)) tiers.set(node, 1);
  }
  return tiers;
}
