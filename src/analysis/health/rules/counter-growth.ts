// Findings from what counters did in the window.
import { isLowerBound } from "../../sampling/growth.ts";
import { isTrouble, severityOf } from "../../counters/meanings.ts";
import type { TrackedCounter, TrackedPort } from "../../counters/tracker.ts";
import { plural } from "../../../base/text/plural.ts";
import { formatCount, formatPerSecond } from "../../../base/units.ts";
import { isActive, isInactive } from "../../sampling/changes.ts";
import { compareSeverity, type Finding, placeOf, type Severity, worstOf } from "../../verdict/finding.ts";
import { COUNTER_THRESHOLDS } from "../counter-thresholds.ts";
import { WatchWindow } from "../facts/window.ts";
import { defineRule, type Fact, type FactContext, type Observation } from "../rule.ts";
import { Pace } from "../pace.ts";
import { type ActiveThreshold, describeThreshold, type Threshold, thresholdsFor } from "../thresholds.ts";
import { type Trouble, TROUBLES } from "../troubles.ts";

/** One thing that grew: a counter, or the times that a port was seen to go down. */
interface Rise {
  kind: Trouble;
  where: Pick<Finding, "device" | "port">;
  first: number;
  last: number;
  amount: bigint;
  /** The start of its line of evidence. */
  text: string;
  /** It comes from the port's state. Beside a counter it needs no threshold of its own. */
  isObserved?: true;
  paces: { threshold: ActiveThreshold; pace: Pace }[];
}

interface Verdict {
  rise: Rise;
  severity: Severity;
  evidence: string;
}

const STATE = "state";

function judge(rise: Rise, windowSeconds: number): Verdict {
  const judged = rise.paces.map((each) => ({ ...each, verdict: each.pace.verdict(windowSeconds) }));
  const broken = judged.find(({ verdict }) => verdict === "over" || verdict === "projected");
  const shown = broken ?? judged.find(({ verdict }) => verdict === "too_soon") ?? judged.at(-1);
  if (!shown) return { rise, severity: "note", evidence: rise.text };
  const { threshold, pace, verdict } = shown, { per } = threshold.limit;
  const detail = verdict === "too_soon"
    ? `, too few to judge in less than --window 1${per}`
    : verdict === "projected"
    ? ", too fast if it goes on"
    : per === "s" && rise.amount > 1n
    ? `, at up to ${formatPerSecond(pace.peak)}`
    : "";
  const evidence = `${rise.text}${detail} (${describeThreshold(threshold)})`;
  return { rise, severity: broken?.threshold.level ?? "note", evidence };
}

function findingOf(kind: Trouble, rises: readonly Rise[], windowSeconds: number): Finding {
  const verdicts = rises.map((rise) => judge(rise, windowSeconds))
    .sort((a, b) => compareSeverity(a.severity, b.severity));
  const severity = worstOf(verdicts.map((verdict) => verdict.severity)), { summary, advice } = TROUBLES[kind];
  const most = rises.reduce((most, { amount }) => amount > most ? amount : most, 0n);
  const times = kind !== "flap" ? "" : most === 1n ? " once" : ` ${plural(most, "time")}`;
  const isWithin = severity === "note" && rises.some(({ paces }) => paces.length > 0);
  return {
    severity,
    kind,
    ...rises[0].where,
    summary: `${summary}${times}${isWithin ? ", within the limits" : ""}.`,
    evidence: verdicts.map(({ rise, evidence }) => rise.isObserved && rises.length > 1 ? rise.text : evidence),
    advice,
    first: Math.min(...rises.map(({ first }) => first)),
    last: Math.max(...rises.map(({ last }) => last)),
  };
}

class CounterRises implements Fact {
  readonly #thresholds: readonly Threshold[];
  /** By port, then by counter; undefined for a counter that nothing is to be said of. */
  readonly #rises = new Map<number, Map<string, Rise | undefined>>();

  constructor({ settings }: FactContext) {
    this.#thresholds = settings.thresholds;
  }

  observe({ ports, changes, sample: { time, clock } }: Observation): void {
    for (const port of ports) {
      for (const counter of port.counters) {
        if (counter.last.amount > 0n && !counter.supersededBy) this.#addGrowth(port, counter, time);
      }
    }
    for (const { kind, port, before } of changes) {
      if (kind !== "state" || !isActive(before!) || !isInactive(port)) continue;
      // Not every driver counts flaps.
      const rise = this.#riseOf(port, STATE, "link_downed", "flap", time);
      if (!rise) continue;
      Object.assign(rise, { amount: rise.amount + 1n, last: time, isObserved: true });
      rise.text = `Its state went from ACTIVE to ${port.state}${
        rise.amount > 1n ? ` ${plural(rise.amount, "time")}` : ""
      }`;
      for (const { pace } of rise.paces) pace.add(1, 0, clock);
    }
  }

  findings(windowSeconds: number): Finding[] {
    return [...this.#rises.values()].flatMap((byCounter) => {
      const rises = [...byCounter.values()].filter((rise) => rise !== undefined);
      const kinds = [...new Set(rises.map(({ kind }) => kind))].sort((a, b) => severityOf(a) - severityOf(b));
      return kinds.map((kind) => findingOf(kind, rises.filter((rise) => rise.kind === kind), windowSeconds));
    });
  }

  #addGrowth(port: TrackedPort, counter: TrackedCounter, time: number): void {
    const { id, name, category, last, total, clock } = counter;
    const rise = this.#riseOf(port, id, name, isTrouble(category) ? category as Trouble : undefined, time);
    if (!rise) return;
    rise.last = time;
    rise.amount = total.amount;
    rise.text = `${name} rose by ${isLowerBound(total) ? "at least " : ""}${formatCount(total.amount)}`;
    for (const { pace } of rise.paces) pace.add(Number(last.amount), last.seconds, clock);
  }

  #riseOf(port: TrackedPort, id: string, name: string, kind: Trouble | undefined, time: number): Rise | undefined {
    const rises = this.#rises.get(port.id) ?? this.#rises.set(port.id, new Map()).get(port.id)!;
    if (rises.has(id)) return rises.get(id);
    const thresholds = thresholdsFor(this.#thresholds, name, ...kind ? [kind] : []);
    // Any other counter matters only if it was given a threshold.
    const matters = thresholds && (kind || thresholds.length > 0);
    const paces = thresholds?.map((threshold) => ({ threshold, pace: new Pace(threshold.limit) })) ?? [];
    const rise = { kind: kind ?? "error", where: placeOf(port), first: time, last: time, amount: 0n, text: "", paces };
    return rises.set(id, matters ? rise : undefined).get(id);
  }
}

export const counterGrowth = defineRule({
  kinds: Object.fromEntries(Object.keys(TROUBLES).map((kind) => [kind, { limit: "rate" }])),
  thresholds: COUNTER_THRESHOLDS,
  facts: { rises: CounterRises, window: WatchWindow },
  judge: ({ rises, window }) => ({ findings: rises.findings(window.seconds) }),
});
