import type { Finding } from "../../analysis/verdict/finding.ts";
import type { Verdict } from "../../analysis/verdict/verdict.ts";
import { toJson } from "../../base/text/json.ts";
import { formatTime } from "../../base/time.ts";

function isoTime(time: number | undefined): string | undefined {
  return time === undefined ? undefined : formatTime(time);
}

/** Findings as `-j` has them, with their times in ISO 8601. Members that a command adds are kept. */
export function findingsForJson(findings: readonly Finding[]): object[] {
  return findings.map((finding) => ({ ...finding, first: isoTime(finding.first), last: isoTime(finding.last) }));
}

/** A verdict with all its members, as one JSON object and a newline. */
export function verdictToJson<Report extends Verdict>(verdict: Report, indent: number): string {
  return `${toJson({ ...verdict, findings: findingsForJson(verdict.findings) }, indent)}\n`;
}
