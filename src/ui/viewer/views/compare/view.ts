// What `compare` reports.
import type { FleetReport, HostFinding } from "../../../../analysis/compare/report.ts";
import { printable } from "../../../../base/text/escape.ts";
import { mergeAlikeFindings, scopeOf } from "../../../compare/text.ts";
import { type Child, h } from "../../widgets/dom.ts";
import { longVerdictCard } from "../long-verdict.ts";
import { link } from "../overview/card.ts";
import type { FindingExtras } from "../verdict.ts";
import { hostsCard, type OpenHost, sharedCard } from "./hosts.ts";
import { timelineCard } from "./timeline.ts";

export function compareView(report: FleetReport, open: OpenHost): HTMLElement {
  const readable = new Set(report.hosts.map(({ host }) => host));
  // A finding that a few hosts share lists them. One that many share folds their names, and has no links.
  const extrasOf = ({ host }: HostFinding): FindingExtras => ({
    links: (readable.has(host) ? [host] : host.split(", ").filter((each) => readable.has(each)))
      .map((each) => link(`Open ${printable(each)}`, () => open(each))),
  });
  const verdict = { ...report, findings: mergeAlikeFindings(report.findings) };
  const column = (...cards: Child[]): HTMLElement => h("div", { class: "column" }, ...cards);
  return h(
    "div",
    { class: "view overview compare", tabindex: -1 },
    h("div", { class: "headline" }, h("h1", {}, `${report.hosts.length} hosts`)),
    h(
      "div",
      { class: "columns" },
      column(timelineCard(report, open), longVerdictCard("FLEET", scopeOf(report), verdict, extrasOf)),
      column(hostsCard(report, open), sharedCard(report)),
    ),
  );
}
