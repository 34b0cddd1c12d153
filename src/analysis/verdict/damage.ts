import type { RdmamonError } from "../../base/errors.ts";
import type { Finding } from "./finding.ts";
import { type Verdict, verdictOf } from "./verdict.ts";

/** A verdict on a capture that is cut short or damaged is never OK, since a fault may lie in the rest. */
export function withDamage<Report extends Verdict>(report: Report, damage?: RdmamonError): Report {
  if (!damage) return report;
  const finding: Finding = {
    severity: "unknown",
    kind: "damaged_capture",
    summary: "The capture cannot be read to its end.",
    evidence: [damage.message],
    advice: "The other findings cover the time before the damage.",
  };
  return { ...report, ...verdictOf([...report.findings, finding], report.not_checked) };
}
