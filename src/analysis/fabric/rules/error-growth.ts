// Error counters that grew in the window or since the baseline, by `check`'s thresholds.
import { groupBy } from "../../../base/group-by.ts";
import { plural } from "../../../base/text/plural.ts";
import { formatCount } from "../../../base/units.ts";
import { PERFQUERY_FIELDS, PMA_ROWS } from "../../../protocol/schema/counters/standard.ts";
import { LimitWatch } from "../../health/limit-watch.ts";
import { describeThreshold, formatLimit, type Threshold, thresholdsFor } from "../../health/thresholds.ts";
import { isExact, isLowerBound } from "../../sampling/growth.ts";
import { compareSeverity, type Severity } from "../../verdict/finding.ts";
import type { Comparison, PortGrowth } from "../comparison.ts";
import { findOutliers } from "../error-counters.ts";
import { isUp } from "../link-rate.ts";
import type { FabricPort } from "../model.ts";
import { CABLE_ADVICE, type FabricFacts, type FabricRule, firstFew, type RuleFinding } from "../rule.ts";

const TROUBLES = {
  flap: {
    does: "went down and came back",
    advice: `Unless a host or switch was restarted, suspect the cable. ${CABLE_ADVICE}`,
  },
  link_error: {
    does: "had physical errors",
    advice: `The port that counts them receives a bad signal. ${CABLE_ADVICE}`,
  },
  loss: {
    does: "discarded packets",
    advice: "A port discards what waits too long, or what is routed to it while it is down. Look for congestion, " +
      "or a stalled host, beyond it.",
  },
  error: {
    does: "refused packets",
    advice: "They broke a partition's rules, or had no route. Check the partitions and the subnet manager's log.",
  },
} as const;

type Trouble = keyof typeof TROUBLES;

interface Judged {
  port: FabricPort;
  kind: Trouble;
  severity: Severity;
  evidence: string;
}

/** The kind of trouble that each counter tells of, by perfquery's name. */
const COUNTER_TROUBLES: ReadonlyMap<string, Trouble> = new Map(
  Object.entries(PERFQUERY_FIELDS)
    .map(([name, sysfsName]) => [name, PMA_ROWS[sysfsName][0] as Trouble] as const)
    .filter(([, category]) => Object.hasOwn(TROUBLES, category)),
);

/** Undefined if the thresholds turn the counter off. */
function holdToThresholds(
  name: string,
  growth: PortGrowth,
  all: readonly Threshold[],
): { severity: Severity; reason: string } | undefined {
  const thresholds = thresholdsFor(all, PERFQUERY_FIELDS[name], COUNTER_TROUBLES.get(name)!);
  if (!thresholds) return undefined;
  const { amount, seconds } = growth.get(name)!;
  const sent = growth.get("PortXmitPkts");
  const packets = sent && isExact(sent) ? { before: 0, after: Number(sent.amount) } : undefined;
  const results = thresholds.map((threshold) => {
    const watch = new LimitWatch(threshold.limit);
    watch.add({ amount: Number(amount), seconds, clock: seconds * 1000 }, packets);
    return { threshold, verdict: watch.verdict(seconds) };
  });
  const broken = results.find(({ verdict }) => verdict === "over");
  if (broken) return { severity: broken.threshold.level, reason: ` (${describeThreshold(broken.threshold)})` };
  const projected = results.find(({ verdict }) => verdict === "projected");
  if (projected) {
    return {
      severity: "warning",
      reason: `, which would pass ${formatLimit(projected.threshold.limit)} if it went on`,
    };
  }
  return { severity: "note", reason: results.length > 0 ? ` (${describeThreshold(results.at(-1)!.threshold)})` : "" };
}

function formatSpan(seconds: number): string {
  if (seconds < 120) return `${seconds.toFixed(1)} s`;
  return seconds < 7200 ? `${Math.round(seconds / 60)} min` : `${Math.round(seconds / 3600)} h`;
}

function judgeCounters(
  { growth: allGrowth, kind: comparisonKind }: Comparison,
  { topology, thresholds }: FabricFacts,
): Judged[] {
  const ports = topology.ports.filter((port) => allGrowth.has(port) && isUp(port));
  // The average since an old baseline dilutes a burst, so growth far beyond the other links' is a warning too.
  const outliers = findOutliers(ports, (port, name) => allGrowth.get(port)!.get(name)?.amount ?? 0n);
  const outliersByPort = groupBy(outliers, ({ port }) => port);
  const judged: Judged[] = [];
  for (const port of ports) {
    const growth = allGrowth.get(port)!;
    for (const [name, each] of growth) {
      const kind = COUNTER_TROUBLES.get(name);
      let outcome = kind && each.amount > 0n ? holdToThresholds(name, growth, thresholds) : undefined;
      if (!kind || !outcome) continue;
      const standsOut = kind === "link_error" && outliersByPort.get(port)?.some((outlier) => outlier.name === name);
      if (outcome.severity === "note" && standsOut && comparisonKind === "baseline") {
        outcome = { severity: "warning", reason: ", far more than on the other links" };
      }
      const rise = `${isLowerBound(each) ? "at least " : ""}${formatCount(each.amount)} in ${formatSpan(each.seconds)}`;
      const evidence = `${topology.portLabel(port)}: ${name} rose by ${rise}${outcome.reason}`;
      judged.push({ port, kind, severity: outcome.severity, evidence });
    }
  }
  return judged;
}

function growthFindings(comparison: Comparison, facts: FabricFacts): RuleFinding[] {
  const { topology } = facts;
  const findings: RuleFinding[] = [];
  const minor: Judged[] = [];
  for (const [port, own] of groupBy(judgeCounters(comparison, facts), ({ port }) => topology.endsAt(port)[0])) {
    const [{ kind, severity }] = own.sort((a, b) => compareSeverity(a.severity, b.severity));
    if (severity === "note") {
      minor.push(...own);
      continue;
    }
    const ends = topology.endsAt(port);
    findings.push({
      severity,
      kind,
      summary: `${topology.label(ends)} ${TROUBLES[kind].does} ${comparison.when}.`,
      evidence: own.map(({ evidence }) => evidence),
      advice: TROUBLES[kind].advice,
      ports: ends,
    });
  }
  for (const [kind, alike] of groupBy(minor, ({ kind }) => kind)) {
    const links = new Set(alike.map(({ port }) => topology.endsAt(port)[0]));
    findings.push({
      severity: "note",
      kind,
      summary: `${plural(links.size, "link")} ${TROUBLES[kind].does} ${comparison.when}, within the limits.`,
      evidence: firstFew(alike, ({ port, evidence }) => `${topology.label(topology.endsAt(port))}, at ${evidence}`),
      advice: TROUBLES[kind].advice,
    });
  }
  return findings;
}

function resetNotes({ growth, when }: Comparison, { topology }: FabricFacts): RuleFinding[] {
  const wasReset = (port: FabricPort): boolean =>
    [...growth.get(port)?.values() ?? []].some(({ status }) => status === "reset");
  const ports = topology.ports.filter(wasReset);
  if (ports.length === 0) return [];
  return [{
    severity: "note",
    kind: "counter_reset",
    summary: `The counters of ${plural(ports.length, "port")} were reset ${when}.`,
    evidence: firstFew(ports, (port) => topology.portLabel(port)),
    advice: "Another tool cleared them, or the node was restarted. Errors before that moment were missed.",
  }];
}

export const errorGrowth: FabricRule = (facts) =>
  facts.comparisons.flatMap((comparison) => [...growthFindings(comparison, facts), ...resetNotes(comparison, facts)]);
