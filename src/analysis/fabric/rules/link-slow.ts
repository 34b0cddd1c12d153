// A link that is narrower or slower than the like links. What ports say they support is no yardstick by itself, since
// a sound link also runs below it where its cable is of an older kind.
import { groupBy } from "../../../base/group-by.ts";
import { memoize } from "../../../base/memoize.ts";
import { plural } from "../../../base/text/plural.ts";
import { formatRate, type LinkRate, supportsFasterThan } from "../link-rate.ts";
import { type FabricNode, type FabricPort, portsOf } from "../model.ts";
import { CABLE_ADVICE, type FabricRule, firstFew, type RuleFinding } from "../rule.ts";
import type { Link, Topology } from "../topology.ts";

type RatedLink = Link & { rate: LinkRate };

/** Links that should run alike. */
interface Kind {
  /** Such as `host links`. */
  name: string;
  links: RatedLink[];
  expected: LinkRate;
  /** How many links run at each rate, by its name. */
  counts: Map<string, number>;
}

/** So many links at one rate, and this share of their kind, can be a design rather than as many faults. */
const MIN_FOR_DESIGN = 3;
const DESIGN_SHARE = 0.2;

function isHostLink({ ends }: Link): boolean {
  return ends[1].node.type !== "switch";
}

function modelsOf({ ends }: Link): string {
  return ends.map(({ node }) => `${node.vendorId}:${node.deviceId}`).join(" ");
}

/** `gpu017 mlx5_2/1` becomes `gpu# mlx5_2/1`: one rail of one kind of host. */
function railOf(port: FabricPort, topology: Topology): string {
  const [host, ...adapter] = topology.name(port.node).split(" ");
  return `${host.replace(/\d+/g, "#")} ${adapter.join(" ")}/${port.number}`;
}

/** The keys of the kinds that a link belongs to, from the most alike to all links of its role. */
function kindKeys(link: Link, topology: Topology): string[] {
  const models = modelsOf(link);
  if (isHostLink(link)) return [`rail ${models} ${railOf(link.ends[1], topology)}`, `host ${models}`, "host"];
  const tiers = link.ends.map(({ node }) => topology.tier(node)).join(" ");
  return [`tiers ${tiers} ${models}`, `tiers ${tiers}`, "switch"];
}

/** The best rate that a third of the links reach. One faster link does not put all the others at fault. */
function kindOf(links: RatedLink[]): Kind {
  const fastestFirst = links.map(({ rate }) => rate).sort((a, b) => b.gbps - a.gbps);
  const rank = links.length <= 2 ? 0 : Math.max(1, Math.ceil(links.length / 3) - 1);
  const byRate = groupBy(fastestFirst, formatRate);
  return {
    name: isHostLink(links[0]) ? "host links" : "links between switches",
    links,
    expected: fastestFirst[rank],
    counts: new Map([...byRate].map(([name, rates]) => [name, rates.length])),
  };
}

class Yardsticks {
  readonly #topology: Topology;
  readonly #keys: Map<RatedLink, string[]> = new Map();
  readonly #members: Map<string, RatedLink[]> = new Map();
  readonly #kinds: Map<string, Kind> = new Map();

  constructor(links: readonly RatedLink[], topology: Topology) {
    this.#topology = topology;
    for (const link of links) {
      this.#keys.set(link, kindKeys(link, topology));
      for (const key of this.#keys.get(link)!) {
        const members = this.#members.get(key);
        if (members) members.push(link);
        else this.#members.set(key, [link]);
      }
    }
  }

  /** The most alike kind that has enough links to tell. Two links at 1X do not vouch for each other. */
  kindFor(link: RatedLink): { kind: Kind; isClosest: boolean } {
    const keys = this.#keys.get(link)!;
    const needed = link.rate.lanes === 1 ? 3 : 2;
    const key = keys.find((key) => this.#members.get(key)!.length >= needed) ?? keys.at(-1)!;
    const kind = this.#kinds.get(key) ?? kindOf(this.#members.get(key)!);
    this.#kinds.set(key, kind);
    return { kind, isClosest: key === keys[0] };
  }

  linksOn(node: FabricNode): RatedLink[] {
    return portsOf(node).map((port) => this.#topology.linkAt(port)).filter((link): link is RatedLink => !!link?.rate);
  }

  /** The links of a switch that are of the same closest kind as `link`. */
  likeLinksOn(node: FabricNode, link: RatedLink): RatedLink[] {
    const [key] = this.#keys.get(link)!;
    return this.linksOn(node).filter((other) => this.#keys.get(other)![0] === key);
  }
}

/** The fastest of the other cables between the same two switches, if it is faster. */
function fasterParallel(link: RatedLink, topology: Topology): LinkRate | undefined {
  if (isHostLink(link)) return undefined;
  const [near, far] = link.ends;
  let fastest = link.rate;
  for (const port of near.node.ports) {
    const rate = port?.peer?.node === far.node ? topology.linkAt(port)?.rate : undefined;
    if (rate && rate.gbps > fastest.gbps) fastest = rate;
  }
  return fastest === link.rate ? undefined : fastest;
}

/** Whether a slower link looks meant to be so. A link at 1X among wider ones never does. */
function looksDesigned(link: RatedLink, kind: Kind, isClosest: boolean, yardsticks: Yardsticks): boolean {
  const { rate, ends } = link;
  if (rate.lanes === 1 && kind.expected.lanes > 1) return false;
  const isUniform = (links: RatedLink[]): boolean =>
    links.length >= MIN_FOR_DESIGN && links.every((other) => other.rate.gbps <= rate.gbps);
  const isOnOlderSwitch = isHostLink(link)
    ? isUniform(yardsticks.likeLinksOn(ends[0].node, link))
    : ends.some(({ node }) => isUniform(yardsticks.linksOn(node)));
  if (isOnOlderSwitch) return true;
  const isAtTopSpeed = rate.speed === kind.expected.speed || !ends.every((end) => supportsFasterThan(end, rate.speed));
  const count = kind.counts.get(formatRate(rate))!;
  const hasCompany = count >= MIN_FOR_DESIGN && count >= kind.links.length * DESIGN_SHARE;
  const isOneOfAKind = !isClosest && rate.lanes >= kind.expected.lanes;
  return isAtTopSpeed && (hasCompany || isOneOfAKind);
}

function slowFinding(link: RatedLink, expected: LinkRate, evidence: string, topology: Topology): RuleFinding {
  const fault = link.rate.lanes < expected.lanes ? "narrower" : "slower";
  return {
    severity: "warning",
    kind: "link_slow",
    summary: `${topology.label(link.ends)} runs at ${formatRate(link.rate)}, ${fault} than like links.`,
    evidence: [`It carries ${link.rate.gbps} Gb/s; ${evidence} ${formatRate(expected)} (${expected.gbps} Gb/s)`],
    advice: `A link trains down when lanes fail or its signal is poor. ${CABLE_ADVICE}`,
    ports: link.ends,
  };
}

function designNotes(links: readonly RatedLink[], topology: Topology): RuleFinding[] {
  return [...groupBy(links, ({ rate }) => formatRate(rate))].map(([rate, alike]) => ({
    severity: "note",
    kind: "link_slow",
    summary: `${plural(alike.length, "link runs", "links run")} at ${rate}, below similar links, but as if by design.`,
    evidence: firstFew(alike, ({ ends }) => topology.label(ends)),
    advice: "Older hardware and split ports look like this. If these links should be faster, check their cables and " +
      "the speeds that their ports have enabled. --baseline tells if one has slowed down.",
  }));
}

export const linkSlow: FabricRule = ({ topology }) => {
  const links = topology.links.filter((link): link is RatedLink => link.rate !== undefined);
  const best = links.reduce((best, { rate }) => Math.max(best, rate.gbps), 0);
  const candidates = links.filter(({ rate }) => rate.gbps < best);
  if (candidates.length === 0) return [];
  const yardsticks = new Yardsticks(links, topology);
  // Thousands of trunks can have one lane, and a search of all links for each would be quadratic.
  const widerRateThan = memoize((gbps: number) =>
    links.find(({ rate }) => rate.lanes > 1 && rate.gbps > gbps)?.rate ?? null
  );
  const findings: RuleFinding[] = [];
  const designed: RatedLink[] = [];
  for (const link of candidates) {
    const { kind, isClosest } = yardsticks.kindFor(link);
    const parallel = fasterParallel(link, topology);
    const isBelowKind = link.rate.gbps < kind.expected.gbps;
    if (isBelowKind && (parallel || !looksDesigned(link, kind, isClosest, yardsticks))) {
      const share = `${kind.counts.get(formatRate(kind.expected))} of ${kind.links.length} like ${kind.name} run at`;
      findings.push(slowFinding(link, kind.expected, share, topology));
    } else if (parallel) {
      findings.push(slowFinding(link, parallel, "another cable between the same switches runs at", topology));
    } else if (isBelowKind) {
      designed.push(link);
    } else if (link.rate.lanes === 1 && (kind.links.length < MIN_FOR_DESIGN || !isHostLink(link))) {
      // A whole rail of hosts can be on split ports, but links between switches are not narrower than the others.
      const wider = widerRateThan(link.rate.gbps);
      if (wider) findings.push(slowFinding(link, wider, "other links run at", topology));
    }
  }
  return [...findings, ...designNotes(designed, topology)];
};
