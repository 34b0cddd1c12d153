// Links that are gone, new, moved or slower than in an earlier sweep.
import { plural } from "../../../base/text/plural.ts";
import type { Comparison } from "../comparison.ts";
import { formatRate, isUp, physicalStateName } from "../link-rate.ts";
import type { FabricPort } from "../model.ts";
import { CABLE_ADVICE, type FabricRule, firstFew, type RuleFinding } from "../rule.ts";
import type { Link, Topology } from "../topology.ts";

function slower(old: Link, link: Link, { when }: Comparison, topology: Topology): RuleFinding[] {
  if (!old.rate || !link.rate || link.rate.gbps >= old.rate.gbps) return [];
  return [{
    severity: "warning",
    kind: "link_slow",
    summary: `${topology.label(link.ends)} has become slower ${when}: it runs at ${formatRate(link.rate)}.`,
    evidence: [`It ran at ${formatRate(old.rate)} (${old.rate.gbps} Gb/s) before`],
    advice: `A link trains down when lanes fail or its signal is poor. ${CABLE_ADVICE}`,
    ports: link.ends,
  }];
}

function moved(old: Link, successors: readonly Link[], { before, when }: Comparison, topology: Topology): RuleFinding {
  return {
    severity: "warning",
    kind: "link_moved",
    summary: `${before.label(old.ends)} has moved ${when}: it is now ${topology.label(successors[0].ends)}.`,
    evidence: successors.map(({ ends }) => `There is now a link ${topology.label(ends)}`),
    advice: "A cable was plugged in elsewhere, or a node was replaced. If that was meant, save a new baseline.",
    ports: successors.flatMap(({ ends }) => ends),
  };
}

function gone(old: Link, ends: readonly FabricPort[], { before, when }: Comparison, topology: Topology): RuleFinding {
  return {
    severity: "critical",
    kind: "link_gone",
    summary: `${before.label(old.ends)} is gone ${when}.`,
    evidence: ends.map((port) => `${topology.portLabel(port)} is DOWN, and physically ${physicalStateName(port)}`),
    advice: `Unless a host or switch is switched off, its cable has failed or was pulled. ${CABLE_ADVICE}`,
    ports: ends,
  };
}

function outOfSight(links: readonly Link[], { before, when }: Comparison): RuleFinding[] {
  if (links.length === 0) return [];
  return [{
    severity: "unknown",
    kind: "link_gone",
    summary: `${plural(links.length, "link has", "links have")} gone out of sight ${when}.`,
    evidence: firstFew(links, ({ ends }) => before.label(ends)),
    advice: "They are behind a link that is gone or a node that does not answer. Mend that first.",
  }];
}

function added(links: readonly Link[], { when }: Comparison, topology: Topology): RuleFinding[] {
  return links.map(({ ends, rate }) => ({
    severity: "note",
    kind: "link_new",
    summary: `${topology.label(ends)} is new ${when}.`,
    evidence: rate ? [`It runs at ${formatRate(rate)}`] : [],
    advice: "If that was meant, save a new baseline.",
    ports: ends,
  }));
}

/** A host that was moved to another switch port is known by its adapter. A switch's cable is known by either end. */
function successorsOf(ends: readonly FabricPort[], topology: Topology): Link[] {
  const links = ends.toReversed().map((port) => topology.linkAt(port)).filter((link) => link !== undefined);
  return [...new Set(links)];
}

function changes(comparison: Comparison, topology: Topology): RuleFinding[] {
  const findings: RuleFinding[] = [];
  const explained = new Set<Link>();
  const unseen: Link[] = [];
  const isFollowable = ({ ends }: Link): boolean => !ends.some((port) => comparison.isAmbiguous(port));
  for (const old of comparison.before.links.filter(isFollowable)) {
    const ends = old.ends.map((port) => comparison.later(port)).filter((port) => port !== undefined);
    const successors = successorsOf(ends, topology);
    const down = ends.filter((port) => port.info && !isUp(port));
    for (const link of successors) explained.add(link);
    if (ends.length === 2 && ends[0].peer === ends[1]) {
      findings.push(...slower(old, successors[0], comparison, topology));
    } else if (successors.length > 0) findings.push(moved(old, successors, comparison, topology));
    else if (down.length > 0) findings.push(gone(old, down, comparison, topology));
    else unseen.push(old);
  }
  const fresh = topology.links.filter((link) => !explained.has(link) && isFollowable(link));
  return [...findings, ...outOfSight(unseen, comparison), ...added(fresh, comparison, topology)];
}

export const linkChanges: FabricRule = ({ topology, comparisons }) =>
  comparisons.flatMap((comparison) => changes(comparison, topology));
