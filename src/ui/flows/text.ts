// The output of `flows` for people.
import { describeConnect, describePause, flowName } from "../../analysis/flows/findings.ts";
import type { Flow, FlowReport } from "../../analysis/flows/types.ts";
import { plural } from "../../base/text/plural.ts";
import { formatTable } from "../../base/text/table.ts";
import { wrap } from "../../base/text/wrap.ts";
import { formatCount } from "../../base/units.ts";
import { formatCell, TITLED_COLUMNS } from "./columns.ts";

const WIDTH = 100;
const MAX_EXPLAINED = 20;
const MAX_ROWS = 100;
const MAX_LISTED = 10;

function firstOf<Item>(items: Iterable<Item>, count: number): Item[] {
  const first: Item[] = [];
  for (const item of items) {
    if (first.length === count) break;
    first.push(item);
  }
  return first;
}

function headline({ flow_count, troubled_count, packets, first, last }: FlowReport): string {
  const trouble = flow_count === 0
    ? ""
    : troubled_count === 0
    ? ", none troubled"
    : `, ${formatCount(troubled_count)} troubled`;
  return `${plural(flow_count, "flow")}${trouble}, in ${plural(packets, "packet")}${
    first ? ` from ${first} to ${last}` : ""
  }\n`;
}

/** `advised` holds the advice that has been given, which is not repeated. */
function formatCauses(flow: Flow, advised: Set<string>): string {
  const lines = flow.causes.map(({ problem, summary, frame, advice }) => {
    const isNewAdvice = !advised.has(advice);
    advised.add(advice);
    return wrap(`${problem}: ${summary} See frame ${frame}.`, WIDTH, "  ", "    ") +
      (isNewAdvice ? wrap(`Try: ${advice}`, WIDTH, "    ") : "");
  });
  return `${flowName(flow)}\n${lines.join("")}`;
}

/** A column in which no flow has a value is left out. */
function formatFlowTable(flows: readonly Flow[]): string {
  if (flows.length === 0) return "";
  const columns = TITLED_COLUMNS.filter(({ value }) => flows.some((flow) => (value(flow) ?? "") !== ""));
  const rows = flows.map((flow) => columns.map((column) => formatCell(column, flow)));
  const align = columns.map(({ format }) => format ? "r" : "l").join("");
  return formatTable([columns.map(({ title }) => title!), ...rows], align);
}

function formatList(title: string, lines: readonly string[]): string {
  if (lines.length === 0) return "";
  const rest = lines.length > MAX_LISTED ? `  and ${lines.length - MAX_LISTED} more; -j lists them\n` : "";
  return `${title}\n${lines.slice(0, MAX_LISTED).map((line) => wrap(line, WIDTH, "  ", "    ")).join("")}${rest}`;
}

export function formatFlows(report: FlowReport): string {
  const flows = firstOf(report.flows, MAX_ROWS);
  const explained = flows.slice(0, Math.min(report.troubled_count, MAX_EXPLAINED));
  const unexplained = report.troubled_count - explained.length;
  const unlisted = report.flow_count - flows.length;
  const advised = new Set<string>();
  const paragraphs = [
    headline(report),
    ...explained.map((flow) => formatCauses(flow, advised)),
    unexplained > 0 ? `${plural(unexplained, "more flow is", "more flows are")} troubled; --qp N explains one.\n` : "",
    ...report.suspect_paths.map(({ summary, advice }) => wrap(summary, WIDTH) + wrap(`Try: ${advice}`, WIDTH, "    ")),
    formatList("Pauses", report.pauses.map(describePause)),
    formatList("Failed connects", report.failed_connects.map(describeConnect)),
    formatFlowTable(flows) + (unlisted > 0 ? `and ${plural(unlisted, "more flow")}; --csv or -j lists them all\n` : ""),
  ];
  return paragraphs.filter(Boolean).join("\n");
}

function formatEvents({ events = [] }: Flow): string {
  const rows = events.map(({ frame, time, summary }) => [String(frame), time?.slice(11, -1) ?? "-", summary]);
  return rows.length === 0 ? "" : formatTable([["Frame", "Time (UTC)", "Event"], ...rows], "rll");
}

/** Each flow's causes, its row of the table, and its events. */
export function* formatStories({ flows }: FlowReport): Generator<string> {
  let separator = "";
  for (const flow of flows) {
    const causes = formatCauses(flow, new Set()) + (flow.causes.length === 0 ? "  No problem was found.\n" : "");
    yield separator + [causes, formatFlowTable([flow]), formatEvents(flow)].filter(Boolean).join("\n");
    separator = "\n";
  }
}
