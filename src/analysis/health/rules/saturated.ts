// A PMA counter stops at all ones, and then hides whatever it should count.
import { formatCount } from "../../../base/units.ts";
import type { TrackedPort } from "../../counters/tracker.ts";
import { type Finding, placeOf } from "../../verdict/finding.ts";
import { isInactive } from "../../sampling/changes.ts";
import { watchesLink } from "../facts/coverage.ts";
import { WatchWindow } from "../facts/window.ts";
import { defineRule } from "../rule.ts";
import { ANY_RISE, OWN, passed, type Threshold, thresholdsFor } from "../thresholds.ts";

function judgePort(port: TrackedPort, all: readonly Threshold[]): Finding[] {
  const thresholds = thresholdsFor(all, "saturated") ?? [];
  const isOff = (name: string): boolean => thresholdsFor(all, name) === undefined;
  const stuck = port.counters.filter(({ name, saturated, supersededBy }) => saturated && !supersededBy && !isOff(name));
  if (stuck.length === 0) return [];
  const errorCounters = stuck.filter((counter) => watchesLink(counter) && counter.category !== "congestion").length;
  const hidden = errorCounters > 0 ? "new errors" : "any growth";
  return [{
    severity: isInactive(port) ? "note" : passed(thresholds, errorCounters)?.level ?? "note",
    kind: "saturated",
    ...placeOf(port),
    summary: stuck.length === 1 ? `A counter is full and hides ${hidden}.` : `Counters are full and hide ${hidden}.`,
    evidence: stuck.map(({ name, value, bits }) => `${name} has stopped at ${formatCount(value!)} (${bits} bits)`),
    advice: "Note their values, clear them (`perfquery -R` on InfiniBand, or reload the driver) and check again.",
  }];
}

export const saturated = defineRule({
  kinds: { saturated: { limit: "count" } },
  thresholds: [{ name: "saturated", level: "warning", limit: ANY_RISE, source: OWN }],
  facts: { window: WatchWindow },
  judge({ window }, settings) {
    return { findings: window.portsAndDevices.flatMap((port) => judgePort(port, settings.thresholds)) };
  },
});
