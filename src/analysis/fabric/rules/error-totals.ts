// Error totals that stand far out from the other links'. They may be old, so they are at most a warning.
import { groupBy } from "../../../base/group-by.ts";
import { plural } from "../../../base/text/plural.ts";
import { formatCount } from "../../../base/units.ts";
import { counterValue, saturatedCounters } from "../counters.ts";
import { findOutliers, type Outlier } from "../error-counters.ts";
import { isUp } from "../link-rate.ts";
import { CABLE_ADVICE, type FabricFacts, type FabricRule, firstFew, type RuleFinding } from "../rule.ts";
import type { Topology } from "../topology.ts";

function describe({ port, name, count, usual }: Outlier, topology: Topology): string {
  const others = usual === 0 ? "none" : `at most ${formatCount(usual)}`;
  return `${topology.portLabel(port)}: ${name} is ${formatCount(count)}, and most ports have ${others}`;
}

function findingFor(outliers: readonly Outlier[], { topology, comparisons }: FabricFacts): RuleFinding {
  const ends = topology.endsAt(outliers[0].port);
  // Where growth is known, that is what counts.
  const isHistory = outliers.every(({ port }) => comparisons.some(({ growth }) => growth.has(port)));
  return {
    severity: isHistory ? "note" : "warning",
    kind: "error_total",
    summary: `${topology.label(ends)} has counted far more errors than the other links.`,
    evidence: outliers.map((outlier) => describe(outlier, topology)),
    advice: `These are totals since the last reset: --window tells whether they still grow. ${CABLE_ADVICE}`,
    ports: ends,
  };
}

/** Without a baseline, nothing tells a cable that failed from one that was taken out. */
function downPortNotes(outliers: readonly Outlier[], topology: Topology): RuleFinding[] {
  const ports = [...new Set(outliers.map(({ port }) => port))];
  if (ports.length === 0) return [];
  return [{
    severity: "note",
    kind: "error_total",
    summary: `${plural(ports.length, "port that is down has", "ports that are down have")} counted many errors.`,
    evidence: firstFew(outliers, (outlier) => describe(outlier, topology)),
    advice: "If a cable is still plugged in there, it has failed. --baseline tells which links are gone.",
    ports,
  }];
}

export const errorTotals: FabricRule = (facts) => {
  const { topology } = facts;
  const read = topology.ports.filter(({ counters }) => counters);
  const usedOrOnceUsed = read.filter((port) =>
    isUp(port) || counterValue(port.counters, "LinkDownedCounter") || counterValue(port.counters, "SymbolErrorCounter")
  );
  const outliers = findOutliers(usedOrOnceUsed, (port, name) => counterValue(port.counters, name));
  // A full counter on a link has a finding of its own.
  const onLinks = outliers.filter(({ port, name }) => isUp(port) && !saturatedCounters(port.counters!).includes(name));
  const byLink = groupBy(onLinks, ({ port }) => topology.endsAt(port)[0]);
  return [
    ...[...byLink.values()].map((own) => findingFor(own, facts)),
    ...downPortNotes(outliers.filter(({ port }) => !isUp(port)), topology),
  ];
};
