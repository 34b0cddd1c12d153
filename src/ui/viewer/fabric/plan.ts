// A fabric reduced to what its map draws: the switches, with their hosts counted, and the cables between them.
import type { FabricLinkReport, FabricReport } from "../../../analysis/fabric/report.ts";
import { compareSeverity, type Severity } from "../../../analysis/verdict/finding.ts";

/** What is worth a mark. A note is not. */
export type Trouble = Exclude<Severity, "note">;

export interface SwitchPlan {
  /** Its index in the report's `nodes`. */
  node: number;
  name: string;
  guid: string;
  tier: number;
  hosts: number;
  /** Its links, to hosts and to switches, that have a warning or worse. */
  badLinks: number;
  trouble: Trouble | undefined;
}

/** All the cables between two switches. */
export interface TrunkPlan {
  nodes: [number, number];
  cables: number;
  trouble: Trouble | undefined;
}

export interface FabricPlan {
  switches: SwitchPlan[];
  trunks: TrunkPlan[];
}

export function troubleOf({ severity }: { severity?: Severity }): Trouble | undefined {
  return severity === "note" ? undefined : severity;
}

function worse(a: Trouble | undefined, b: Trouble | undefined): Trouble | undefined {
  return a && b ? (compareSeverity(a, b) <= 0 ? a : b) : a ?? b;
}

/** A link that could not be read is not known to be bad. */
function isBad({ severity }: FabricLinkReport): boolean {
  return severity === "warning" || severity === "critical";
}

export function planOf({ nodes, links }: Pick<FabricReport, "nodes" | "links">): FabricPlan {
  const switches = new Map<number, SwitchPlan>();
  for (const [node, { type, name, guid, tier, severity }] of nodes.entries()) {
    if (type !== "switch") continue;
    switches.set(node, { node, name, guid, tier, hosts: 0, badLinks: 0, trouble: troubleOf({ severity }) });
  }
  const trunks = new Map<string, TrunkPlan>();
  const counted = new Set<string>();
  for (const link of links) {
    const [near, far] = link.ends.map(({ node }) => switches.get(node));
    for (const end of new Set([near, far])) {
      if (!end) continue;
      end.badLinks += Number(isBad(link));
      end.trouble = worse(end.trouble, troubleOf(link));
    }
    const pair = link.ends.map(({ node }) => node).join();
    if (near && far) {
      const trunk = trunks.get(pair) ?? { nodes: [near.node, far.node], cables: 0, trouble: undefined };
      trunks.set(pair, { ...trunk, cables: trunk.cables + 1, trouble: worse(trunk.trouble, troubleOf(link)) });
    } else if (near && !counted.has(pair)) {
      counted.add(pair);
      near.hosts++;
    }
  }
  return { switches: [...switches.values()], trunks: [...trunks.values()] };
}
