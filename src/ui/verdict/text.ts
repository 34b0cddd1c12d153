import type { Finding } from "../../analysis/verdict/finding.ts";
import type { Verdict } from "../../analysis/verdict/verdict.ts";
import { printable } from "../../base/text/escape.ts";
import { plural } from "../../base/text/plural.ts";
import { portName } from "../../base/text/port-name.ts";
import { wrap } from "../../base/text/wrap.ts";
import { formatToSecond } from "../../base/time.ts";

const WIDTH = 100;
const MARGIN = " ".repeat(10);

/** `node7 mlx5_0/1: The link went down.` */
function headline(finding: Finding): string {
  const place = [finding.host, portName(finding)].filter(Boolean).join(" ");
  return printable(place === "" ? finding.summary : `${place}: ${finding.summary}`);
}

/** The evidence, and when the finding was seen unless the evidence gives that itself. */
function evidenceLines({ evidence, first, last }: Finding): string[] {
  if (first === undefined || last === undefined) return evidence;
  const from = formatToSecond(first);
  const to = formatToSecond(last);
  if (evidence.some((line) => line.startsWith(from))) return evidence;
  return [...evidence, from === to ? `Seen at ${from}` : `Seen from ${from} to ${to}`];
}

function formatFinding(finding: Finding, withAdvice: boolean): string {
  const heading = wrap(headline(finding), WIDTH, finding.severity.toUpperCase().padEnd(MARGIN.length), MARGIN);
  const evidence = evidenceLines(finding).map((line) => wrap(printable(line), WIDTH, `${MARGIN}- `, `${MARGIN}  `));
  const advice = withAdvice ? wrap(printable(finding.advice), WIDTH, MARGIN) : "";
  return heading + evidence.join("") + advice;
}

/** A paragraph for each finding, with empty lines between them. The same advice is given only once. */
export function formatFindings(findings: readonly Finding[]): string {
  const advised = new Set<string>();
  return findings.map((finding) => {
    const isNewAdvice = !advised.has(finding.advice);
    advised.add(finding.advice);
    return formatFinding(finding, isNewAdvice);
  }).join("\n");
}

function conclusion({ findings, not_checked }: Verdict): string {
  const [worst, ...others] = findings.filter(({ severity }) => severity !== "note");
  if (worst) {
    const more = others.length > 0 ? ` ${plural(others.length, "more finding")}.` : "";
    return headline(worst) + more;
  }
  const caveats = [];
  if (findings.length > 0) caveats.push(plural(findings.length, "note"));
  if (not_checked.length > 0) caveats.push(`${plural(not_checked.length, "thing")} not checked`);
  return caveats.length === 0 ? "Nothing is wrong." : `No fault was found, with ${caveats.join(" and ")}.`;
}

/**
 * The whole verdict. Its first line stands alone, since monitoring systems show only that:
 * `SUBJECT STATUS: the worst finding (scope)`. `scope` says what was looked at, such as `8 of 8 ports active`.
 */
export function formatVerdict(verdict: Verdict, subject: string, scope: string): string {
  const firstLine = `${subject} ${verdict.status.toUpperCase()}: ${conclusion(verdict)} (${printable(scope)})\n`;
  const paragraphs = [
    // After a bar, a monitoring system would take the rest for performance data.
    firstLine.replaceAll("|", "\\x7c"),
    formatFindings(verdict.findings),
    verdict.not_checked.map((what) => `Not checked: ${printable(what)}.\n`).join(""),
  ];
  return paragraphs.filter(Boolean).join("\n");
}
