// What a thresholds file does to whole kinds of finding: it turns them off, or gives them another severity.
import type { Finding, Severity } from "../verdict/finding.ts";
import { FINDING_KINDS } from "./rules.ts";
import { type Threshold, thresholdsFor } from "./thresholds.ts";

/** The rule for counters sees to this itself, since a counter's own row wins over its kind's. */
export function isTurnedOff(thresholds: readonly Threshold[], kind: string): boolean {
  return !FINDING_KINDS.get(kind)?.isCounterCategory && thresholdsFor(thresholds, kind) === undefined;
}

function severityOf({ kind, severity }: Finding, thresholds: readonly Threshold[]): Severity {
  const rows = thresholds.filter(({ name }) => name === kind);
  if (rows.some(({ level }) => level === "note")) return "note";
  // A rule with limits has already applied its rows.
  if (FINDING_KINDS.get(kind)?.limit) return severity;
  const [chosen] = thresholdsFor(rows, kind) ?? [];
  if (chosen) return chosen.level;
  const isLevelOff = rows.some(({ level }) => level === severity);
  if (!isLevelOff) return severity;
  return severity === "critical" ? "warning" : "note";
}

export function applyOverrides(findings: readonly Finding[], thresholds: readonly Threshold[]): Finding[] {
  return findings.filter(({ kind }) => !isTurnedOff(thresholds, kind))
    .map((finding) => ({ ...finding, severity: severityOf(finding, thresholds) }));
}
