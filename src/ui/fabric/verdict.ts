// `fabric`'s text: the verdict, and a short summary of what was found.
import type { Judgement } from "../../analysis/fabric/judge.ts";
import { formatRate } from "../../analysis/fabric/link-rate.ts";
import { isMaster, managerPorts } from "../../analysis/fabric/managers.ts";
import { lidOf } from "../../analysis/fabric/model.ts";
import type { RuleFinding } from "../../analysis/fabric/rule.ts";
import { groupBy } from "../../base/group-by.ts";
import type { Topology } from "../../analysis/fabric/topology.ts";
import { printable } from "../../base/text/escape.ts";
import { plural } from "../../base/text/plural.ts";
import { formatToSecond } from "../../base/time.ts";
import { formatCount } from "../../base/units.ts";
import { formatFindings, formatVerdict } from "../verdict/text.ts";

/** A dead spine has a finding for each of its links. -j has them all. */
const MAX_SHOWN_PER_KIND = 10;
const LABEL_WIDTH = 10;

function describeNodes(topology: Topology): string {
  const byType = groupBy(topology.nodes, ({ type }) => type);
  const switches = byType.get("switch") ?? [];
  const tiers = switches.reduce((most, node) => Math.max(most, topology.tier(node)), 0);
  const parts = [
    plural(switches.length, "switch", "switches") + (tiers > 1 ? ` in ${tiers} tiers` : ""),
    plural(byType.get("adapter")?.length ?? 0, "adapter"),
  ];
  if (byType.has("router")) parts.push(plural(byType.get("router")!.length, "router"));
  return parts.join(", ");
}

function describeLinks({ links }: Topology): string {
  const byRate = groupBy(links, ({ rate }) => rate ? formatRate(rate) : "an unknown rate");
  const mostFirst = [...byRate].sort(([, a], [, b]) => b.length - a.length);
  return mostFirst.map(([rate, alike]) => `${formatCount(alike.length)} at ${rate}`).join(", ") || "none";
}

function describeManagers(topology: Topology): string {
  const managers = managerPorts(topology);
  const masters = managers.filter(isMaster).map((port) => `${topology.portLabel(port)} (LID ${lidOf(port) ?? "none"})`);
  const others = managers.length - masters.length;
  return (masters.join(", ") || "no master") + (others > 0 ? `, and ${plural(others, "other")}` : "");
}

function summary({ topology, comparisons }: Judgement): string {
  const { local, start, end } = topology.sweep;
  const rows = [
    ["Nodes", describeNodes(topology)],
    ["Links", describeLinks(topology)],
    ["Manager", describeManagers(topology)],
    [
      "Swept",
      `from ${topology.portLabel(local)} at ${formatToSecond(start)}, in ${((end - start) / 1000).toFixed(1)} s`,
    ],
  ];
  const baseline = comparisons.find(({ kind }) => kind === "baseline");
  if (baseline) rows.push(["Baseline", `of ${formatToSecond(baseline.before.sweep.start)}`]);
  return rows.map(([label, text]) => `${label.padEnd(LABEL_WIDTH)}${printable(text)}\n`).join("");
}

function scope({ topology, comparisons }: Judgement): string {
  const window = comparisons.find(({ kind }) => kind === "window");
  const size = `${plural(topology.nodes.length, "node")}, ${plural(topology.links.length, "link")}`;
  if (!window) return size;
  return `${size}, watched for ${((topology.sweep.start - window.before.sweep.start) / 1000).toFixed(1)} s`;
}

function firstOfEachKind(findings: readonly RuleFinding[]): RuleFinding[] {
  const counts = new Map<string, number>();
  return findings.filter(({ kind }) => {
    counts.set(kind, (counts.get(kind) ?? 0) + 1);
    return counts.get(kind)! <= MAX_SHOWN_PER_KIND;
  });
}

export function formatFabricVerdict(judgement: Judgement): string {
  const [firstLine] = formatVerdict(judgement, "FABRIC", scope(judgement)).split("\n", 1);
  const shown = firstOfEachKind(judgement.findings);
  const hidden = judgement.findings.length - shown.length;
  const paragraphs = [
    `${firstLine}\n`,
    summary(judgement),
    formatFindings(shown),
    hidden > 0 ? `Not shown: ${plural(hidden, "more finding")} of the same kinds. --links and -j have them all.\n` : "",
    judgement.not_checked.map((what) => `Not checked: ${printable(what)}.\n`).join(""),
  ];
  return paragraphs.filter(Boolean).join("\n");
}
