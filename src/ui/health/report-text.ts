import type { HealthReport } from "../../analysis/health/report.ts";
import { plural } from "../../base/text/plural.ts";
import { formatTime, formatToSecond } from "../../base/time.ts";
import { verdictToJson } from "../verdict/json.ts";
import { formatVerdict } from "../verdict/text.ts";

export function formatReport(report: HealthReport): string {
  const { ports, active_ports, flows, seconds, baseline } = report;
  const scope = [];
  if (ports > 0 || flows === undefined) scope.push(`${active_ports} of ${plural(ports, "port")} active`);
  if (flows !== undefined) scope.push(plural(flows, "flow"));
  scope.push(`watched for ${seconds.toFixed(1)} s`);
  if (baseline !== undefined) scope.push(`growth since ${formatToSecond(baseline)}`);
  // A symptom is already among the evidence of its cause.
  const findings = report.findings.filter(({ cause }) => cause === undefined);
  return formatVerdict({ ...report, findings }, "RDMA", scope.join(", "));
}

/** The report with its times in ISO 8601. */
export function reportToJson(report: HealthReport, indent: number): string {
  const baseline = report.baseline === undefined ? undefined : formatTime(report.baseline);
  return verdictToJson({ ...report, baseline, start: formatTime(report.start), end: formatTime(report.end) }, indent);
}
