import type { FleetReport, HostFinding, TimelineEntry } from "../../analysis/compare/report.ts";
import { groupBy } from "../../base/group-by.ts";
import { printable } from "../../base/text/escape.ts";
import { foldHostNames } from "../../base/text/host-list.ts";
import { plural } from "../../base/text/plural.ts";
import { portName } from "../../base/text/port-name.ts";
import { formatTable } from "../../base/text/table.ts";
import { wrap } from "../../base/text/wrap.ts";
import { formatTime, formatToSecond } from "../../base/time.ts";
import { verdictToJson } from "../verdict/json.ts";
import { formatVerdict } from "../verdict/text.ts";

const WIDTH = 100;
/** Each list is cut here, since a thousand hosts can fail at once. `-j` has all. */
const MAX_SHOWN = 30;

function more(count: number, what: string): string {
  return count > MAX_SHOWN ? `And ${plural(count - MAX_SHOWN, `more ${what}`)}, which -j lists.\n` : "";
}

function listItem(text: string, indent: string): string {
  return wrap(printable(text), WIDTH, indent, `${indent}  `);
}

/** Hosts that have the very same finding share one, whose `host` names them all. */
export function mergeAlikeFindings(findings: readonly HostFinding[]): HostFinding[] {
  const alike = groupBy(findings, ({ host: _host, ...rest }) => JSON.stringify(rest));
  return [...alike.values()].map((same) => ({ ...same[0], host: foldHostNames(same.map(({ host }) => host)) }));
}

function timelineRow(entry: TimelineEntry, start: number): string[] {
  const place = [entry.host, portName(entry)].filter(Boolean).join(" ");
  const mark = entry.in_common_stretch ? "" : " *";
  const offset = `+${((entry.time - start) / 1000).toFixed(1)} s`;
  return [formatToSecond(entry.time) + mark, offset, entry.severity.toUpperCase(), `${place}: ${entry.summary}`];
}

function formatTimeline({ timeline }: FleetReport): string {
  if (timeline.length === 0) return "";
  const shown = timeline.slice(0, MAX_SHOWN);
  const rows = formatTable(shown.map((entry) => timelineRow(entry, timeline[0].time)), "lrll", "  ");
  const footnote = shown.every((entry) => entry.in_common_stretch)
    ? ""
    : "  * Not all hosts were being recorded then.\n";
  return `Time line, by each host's own clock\n${rows}${footnote}${more(timeline.length, "event")}`;
}

function formatGroups({ groups }: FleetReport): string {
  if (groups.length < 2) return "";
  const paragraphs = groups.slice(0, MAX_SHOWN).map(({ hosts, traits }, index) => {
    const shown = index === 0 ? traits : traits.filter((trait) => !groups[0].traits.includes(trait));
    const heading = listItem(`${foldHostNames(hosts)} (${plural(hosts.length, "host")})`, "  ");
    return heading + shown.map((trait) => listItem(trait, "    ")).join("");
  });
  return `Groups of like hosts, each by how it differs from the first\n${paragraphs.join("")}${
    more(groups.length, "group")
  }`;
}

function formatShared({ shared }: FleetReport): string {
  const lines = shared.map(({ trait, value, places }) =>
    listItem(`${trait} ${value}${places.length > 0 ? ` on ${foldHostNames(places)}` : ""}`, "  ")
  );
  return lines.length === 0 ? "" : `The hosts agree on\n${lines.join("")}`;
}

export function scopeOf({ hosts, start, end }: FleetReport): string {
  if (start === undefined || end === undefined) return `${hosts.length} hosts, not all recorded at one time`;
  return `${hosts.length} hosts, all recorded from ${formatToSecond(start)} to ${formatToSecond(end)}`;
}

export function formatFleetReport(report: FleetReport): string {
  const findings = mergeAlikeFindings(report.findings);
  const scope = scopeOf(report);
  const [headline] = formatVerdict({ ...report, findings }, "FLEET", scope).split("\n", 1);
  const bodyOf = (part: Partial<FleetReport>): string =>
    formatVerdict({ ...report, findings: [], not_checked: [], ...part }, "", "").split("\n").slice(2).join("\n");
  return [
    `${headline}\n`,
    formatTimeline(report),
    bodyOf({ findings: findings.slice(0, MAX_SHOWN) }) + more(findings.length, "finding"),
    formatGroups(report),
    formatShared(report),
    bodyOf({ not_checked: report.not_checked.slice(0, MAX_SHOWN) }) + more(report.not_checked.length, "thing"),
  ].filter(Boolean).join("\n");
}

/** Its times are in ISO 8601. */
export function fleetReportToJson(report: FleetReport, indent: number): string {
  const { hosts, start, end, timeline } = report;
  return verdictToJson({
    ...report,
    hosts: hosts.map(({ host, start, end }) => ({ host, start: formatTime(start), end: formatTime(end) })),
    start: start === undefined ? undefined : formatTime(start),
    end: end === undefined ? undefined : formatTime(end),
    timeline: timeline.map((entry) => ({ ...entry, time: formatTime(entry.time) })),
  }, indent);
}
