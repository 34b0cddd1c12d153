import type { HealthReport } from "../../analysis/health/report.ts";
import { plural } from "../../base/text/plural.ts";
import { formatTime } from "../../base/time.ts";
import { verdictToJson } from "../verdict/json.ts";
import { formatVerdict } from "../verdict/text.ts";

export function formatReport(report: HealthReport): string {
  const { ports, active_ports, seconds } = report;
  const scope = `${active_ports} of ${plural(ports, "port")} active, watched for ${seconds.toFixed(1)} s`;
  return formatVerdict(report, "RDMA", scope);
}

/** The report with its times in ISO 8601. */
export function reportToJson(report: HealthReport, indent: number): string {
  return verdictToJson({ ...report, start: formatTime(report.start), end: formatTime(report.end) }, indent);
}
