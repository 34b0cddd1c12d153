// Error and congestion counters that grew in the window. A port gets one finding for each category.
import { plural } from "../../../base/text/plural.ts";
import { formatCount, formatPerSecond } from "../../../base/units.ts";
import { isLowerBound } from "../../sampling/growth.ts";
import { compareSeverity, type Finding, type Severity } from "../../verdict/finding.ts";
import { COUNTER_THRESHOLDS } from "../counter-thresholds.ts";
import { CounterRises, type Grown } from "../facts/counter-rises.ts";
import { WatchWindow } from "../facts/window.ts";
import { defineRule, type KindSpec } from "../rule.ts";
import { describeThreshold, formatLimit } from "../thresholds.ts";
import { explain, type Trouble, TROUBLES } from "../troubles.ts";

/** The most serious first. */
const CATEGORIES = Object.keys(TROUBLES) as Trouble[];

/** An adapter that fails, or a link that goes down or corrupts packets, causes these further up. */
const EFFECTS_OF_A_BAD_LINK = ["gave_up", "loss", "timeout"];

interface Judged {
  grown: Grown;
  severity: Severity;
  evidence: string;
}

function describeGrowth({ counter, state, amount }: Grown): string {
  if (!counter) return `Its state went from ACTIVE to ${state}${amount > 1n ? ` ${plural(amount, "time")}` : ""}`;
  return `${counter.name} rose by ${isLowerBound(counter.total) ? "at least " : ""}${formatCount(amount)}`;
}

/** `1.2%`, `0.061%`. A loss that matters can be far below what one decimal shows. */
function formatShare(fraction: number): string {
  return `${Number((Math.min(1, fraction) * 100).toPrecision(2))}%`;
}

function judge(grown: Grown, windowSeconds: number): Judged {
  const results = grown.watches.map((each) => ({ ...each, verdict: each.watch.verdict(windowSeconds) }));
  const withVerdict = (verdict: string) => results.find((result) => result.verdict === verdict);
  const shown = withVerdict("over") ?? withVerdict("projected") ?? withVerdict("too_soon") ?? results.at(-1);
  const growth = describeGrowth(grown);
  if (!shown) return { grown, severity: "note", evidence: growth };

  const { threshold, watch, verdict } = shown;
  const { over, per, percentOfPackets } = threshold.limit;
  const rateLimit = formatLimit({ over, per });
  if (verdict === "projected") {
    // The limit's source judges a whole period, so a projection is ours, and is never critical.
    const evidence = `${growth}, which would pass ${rateLimit} if it went on (a warning by rdmamon's own projection)`;
    return { grown, severity: "warning", evidence };
  }
  const isByShare = watch.hasSeenPackets && (verdict !== "over" || watch.peakShare !== undefined);
  // Uneven sampling can put the peak a little over a limit that the counter kept to.
  const peak = verdict === "over" || isByShare ? watch.peak : Math.min(watch.peak, over);
  let detail = "";
  if (verdict === "too_soon") detail = `, too few to judge in less than --window 1${per}`;
  else if (per === "s" && grown.amount > 1n) detail = `, at up to ${formatPerSecond(peak)}`;
  if (watch.peakShare !== undefined) detail += ` and ${formatShare(watch.peakShare)} of the packets`;
  else if (isByShare && watch.isShareHigh) detail += ", too few to judge as a share of the packets";
  else if (isByShare) detail += ", which is few among the port's packets";
  const limit = describeThreshold(threshold, isByShare ? `${percentOfPackets}%` : rateLimit);
  return { grown, severity: verdict === "over" ? threshold.level : "note", evidence: `${growth}${detail} (${limit})` };
}

function timesDown(all: readonly Grown[]): string {
  const most = all.reduce((most, { amount }) => amount > most ? amount : most, 0n);
  return most === 1n ? " once" : ` ${plural(most, "time")}`;
}

function findingFor(kind: Trouble, all: readonly Grown[], windowSeconds: number): Finding {
  const judged = all.map((grown) => judge(grown, windowSeconds))
    .sort((a, b) => compareSeverity(a.severity, b.severity));
  const { severity } = judged[0];
  const explanations = judged.filter((each) => each.severity === severity)
    .map(({ grown }) => grown.counter ? explain(kind, grown.counter) : TROUBLES[kind]);
  // The general words of the category are for when no counter has better ones.
  const { summary } = explanations.find((each) => each.summary !== TROUBLES[kind].summary) ?? TROUBLES[kind];
  const isWithinLimits = severity === "note" && all.some(({ watches }) => watches.length > 0);
  return {
    severity,
    kind,
    ...all[0].place,
    summary: `${summary}${kind === "flap" ? timesDown(all) : ""}${isWithinLimits ? ", within the limits" : ""}.`,
    // Beside a counter, a flap that was seen needs no threshold of its own.
    evidence: judged.map(({ grown, evidence }) => !grown.counter && all.length > 1 ? describeGrowth(grown) : evidence),
    advice: [...new Set(explanations.map(({ advice }) => advice))].join(" "),
    first: Math.min(...all.map(({ first }) => first)),
    last: Math.max(...all.map(({ last }) => last)),
  };
}

function specOf(kind: Trouble): KindSpec {
  const isCause = kind === "fatal" || kind === "flap" || kind === "link_error";
  return { limit: "rate", isCounterCategory: true, explains: isCause ? EFFECTS_OF_A_BAD_LINK : undefined };
}

export const counterGrowth = defineRule({
  kinds: Object.fromEntries(CATEGORIES.map((kind) => [kind, specOf(kind)])),
  thresholds: COUNTER_THRESHOLDS,
  facts: { rises: CounterRises, window: WatchWindow },
  judge({ rises, window }) {
    const findings: Finding[] = [];
    for (const onPort of rises.byPort) {
      for (const kind of CATEGORIES) {
        const ofKind = onPort.filter((grown) => grown.kind === kind);
        if (ofKind.length > 0) findings.push(findingFor(kind, ofKind, window.secondsOfGrowth));
      }
    }
    return { findings };
  },
});
