import { compareSeverity, type Finding, type Severity, worstOf } from "./finding.ts";

export type Status = "ok" | Exclude<Severity, "note">;

/** What every command that judges returns. A command extends it with members of its own. */
export interface Verdict<Each extends Finding = Finding> {
  status: Status;
  /** The most serious first. */
  findings: Each[];
  /** What there was no way to look at, each as `what: why` without a full stop. It does not change the status. */
  not_checked: string[];
}

/** The exit codes of monitoring plug-ins. */
export const EXIT_CODES: Readonly<Record<Status, number>> = { ok: 0, warning: 1, critical: 2, unknown: 3 };

/** Sorts `findings` and takes the status from the worst. Findings of one severity keep their order. */
export function verdictOf<Each extends Finding>(
  findings: readonly Each[],
  notChecked: readonly string[] = [],
): Verdict<Each> {
  const worst = worstOf(findings.map(({ severity }) => severity));
  return {
    status: worst === "note" ? "ok" : worst,
    findings: findings.toSorted((a, b) => compareSeverity(a.severity, b.severity)),
    not_checked: [...new Set(notChecked)],
  };
}
