// Runs the rules on a sweep.
import { COUNTER_THRESHOLDS } from "../health/counter-thresholds.ts";
import { ANY_RISE, OWN, type Threshold } from "../health/thresholds.ts";
import { compareSeverity } from "../verdict/finding.ts";
import { type Verdict, verdictOf } from "../verdict/verdict.ts";
import { Comparison } from "./comparison.ts";
import { counterValue } from "./counters.ts";
import { isActive } from "./link-rate.ts";
import { type Sweep } from "./model.ts";
import { NO_NAMES, type NodeNames } from "./names.ts";
import type { FabricFacts, FabricRule, RuleFinding } from "./rule.ts";
import { congestion } from "./rules/congestion.ts";
import { duplicates } from "./rules/duplicates.ts";
import { errorGrowth } from "./rules/error-growth.ts";
import { errorTotals } from "./rules/error-totals.ts";
import { linkChanges } from "./rules/link-changes.ts";
import { linkNotActive } from "./rules/link-not-active.ts";
import { linkSlow } from "./rules/link-slow.ts";
import { saturated } from "./rules/saturated.ts";
import { subnetManager } from "./rules/subnet-manager.ts";
import { unseen } from "./rules/unseen.ts";
import { Topology } from "./topology.ts";

/** Among findings of one severity, those of an earlier rule come first. */
const RULES: readonly FabricRule[] = [
  subnetManager,
  duplicates,
  linkNotActive,
  linkSlow,
  linkChanges,
  errorGrowth,
  saturated,
  errorTotals,
  unseen,
  congestion,
];

/** Those of `check`'s defaults that apply to a fabric. Taking them from its rules would load every one of those. */
const DEFAULT_THRESHOLDS: readonly Threshold[] = [
  ...COUNTER_THRESHOLDS,
  { name: "saturated", level: "warning", limit: ANY_RISE, source: OWN },
];

export interface JudgeOptions {
  /** The sweep at the start of the window. */
  first?: Sweep;
  /** A window was asked for, so the lack of `first` is worth a word. */
  wantsWindow?: boolean;
  baseline?: Sweep;
  names?: NodeNames;
  thresholds?: readonly Threshold[];
}

export interface Judgement extends Verdict<RuleFinding> {
  topology: Topology;
  /** The window's comes before the baseline's. */
  comparisons: readonly Comparison[];
}

/** Findings of one kind about one link become one, as when it is slower than both like links and its baseline. */
function merged(findings: readonly RuleFinding[], topology: Topology): RuleFinding[] {
  const bySubject = new Map<unknown, RuleFinding>();
  for (const finding of findings) {
    const { kind, ports } = finding;
    const isAboutOneLink = ports && ports.length <= 2 && kind !== "unmeasured" && kind !== "link_moved";
    const subject = isAboutOneLink
      ? `${kind} ${ports.map((port) => `${topology.indexOf(port.node)}/${port.number}`)}`
      : finding;
    const earlier = bySubject.get(subject);
    const leading = earlier && compareSeverity(earlier.severity, finding.severity) <= 0 ? earlier : finding;
    bySubject.set(subject, { ...leading, evidence: [...new Set([...earlier?.evidence ?? [], ...finding.evidence])] });
  }
  return [...bySubject.values()];
}

function notChecked({ topology, comparisons }: FabricFacts): string[] {
  if (!isActive(topology.sweep.local)) return ["counters: they are asked for by LID, and the local port is not active"];
  const hasWaits = topology.ports.some(({ counters }) => counterValue(counters, "PortXmitWait") !== undefined);
  return comparisons.length > 0 && !hasWaits ? ["congestion: no port announces PortXmitWait"] : [];
}

export function judgeSweep(sweep: Sweep, options: JudgeOptions = {}): Judgement {
  const { first, baseline, names = NO_NAMES, thresholds = DEFAULT_THRESHOLDS } = options;
  const topology = new Topology(sweep, names);
  const comparisons: Comparison[] = [];
  if (first) comparisons.push(new Comparison("window", new Topology(first, names), topology));
  if (baseline) comparisons.push(new Comparison("baseline", new Topology(baseline, names), topology));
  const facts = { topology, comparisons, thresholds };
  const findings = merged(RULES.flatMap((rule) => rule(facts)), topology);
  const noWindow = options.wantsWindow && !first ? ["errors in a window: the capture holds only one sweep"] : [];
  return { ...verdictOf(findings, [...notChecked(facts), ...noWindow]), topology, comparisons };
}
