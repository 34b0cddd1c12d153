import { printable } from "../../base/text/escape.ts";
import { toJson } from "../../base/text/json.ts";
import { plural } from "../../base/text/plural.ts";
import { portName } from "../../base/text/port-name.ts";
import { formatTime } from "../../base/time.ts";
import { wrap } from "../../base/text/wrap.ts";
import { type Finding, formatMoment, type HealthReport } from "../../analysis/health/finding.ts";

const WIDTH = 100;
const MARGIN = " ".repeat(10);

function headline(finding: Finding): string {
  return printable(finding.device === undefined ? finding.summary : `${portName(finding)}: ${finding.summary}`);
}

function when({ first, last }: Finding): string[] {
  if (first === undefined || last === undefined) return [];
  const [from, to] = [first, last].map(formatMoment);
  return [from === to ? `Seen at ${from}` : `Seen from ${from} to ${to}`];
}

function formatFinding(finding: Finding, hasNewAdvice: boolean): string {
  const { severity, kind, evidence, advice } = finding;
  const lines = kind === "device_change" ? evidence : [...evidence, ...when(finding)];
  return wrap(headline(finding), WIDTH, severity.toUpperCase().padEnd(MARGIN.length), MARGIN) +
    lines.map((line) => wrap(printable(line), WIDTH, `${MARGIN}- `, `${MARGIN}  `)).join("") +
    (hasNewAdvice ? wrap(printable(advice), WIDTH, MARGIN) : "");
}

/** The first line stands alone, since monitoring systems show only that. The same advice is given once. */
export function formatReport({ status, findings, seconds, ports, active_ports, not_checked }: HealthReport): string {
  const [worst, ...others] = findings.filter(({ severity }) => severity !== "note");
  const more = others.length > 0 ? ` ${plural(others.length, "more finding")}.` : "";
  const scope = `${active_ports} of ${plural(ports, "port")} active, watched for ${seconds.toFixed(1)} s`;
  // After a bar, a monitoring system would take the rest for performance data.
  const verdict = worst ? headline(worst).replaceAll("|", "\\x7c") + more : "Nothing is wrong.";
  const advised = new Set<string>();
  return [
    `RDMA ${status.toUpperCase()}: ${verdict} (${scope})\n`,
    ...findings.map((finding) => formatFinding(finding, advised.size < advised.add(finding.advice).size)),
    ...not_checked.length > 0 ? [not_checked.map((what) => `Not checked: ${printable(what)}.\n`).join("")] : [],
  ].join("\n");
}

/** The report with its times in ISO 8601. */
export function reportToJson(report: HealthReport, indent: number): string {
  const iso = (time: number | undefined): string | undefined => time === undefined ? undefined : formatTime(time);
  const findings = report.findings.map((each) => ({ ...each, first: iso(each.first), last: iso(each.last) }));
  return `${toJson({ ...report, start: iso(report.start), end: iso(report.end), findings }, indent)}\n`;
}
