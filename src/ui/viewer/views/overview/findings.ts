// What `check --from` says, with links to the evidence.
import { PROBLEMS } from "../../../../analysis/flows/diagnosis.ts";
import type { Finding } from "../../../../analysis/verdict/finding.ts";
import { printable } from "../../../../base/text/escape.ts";
import { formatReport } from "../../../health/report-text.ts";
import { formatPeriod } from "../../format.ts";
import type { Evidence, History } from "../../model/history.ts";
import { portsOf } from "../../model/places.ts";
import type { Links } from "../../page/view.ts";
import { type Child, h, prose } from "../../widgets/dom.ts";
import { placeLabel } from "../events.ts";
import { type FindingExtras, verdictCard } from "../verdict.ts";
import { card, link } from "./card.ts";

const ABOUT_RESOURCES: readonly Finding["kind"][] = ["qp_error", "device_limit", "cgroup_limit", "leak"];

function linksOf(
  { kind, device }: Finding,
  { period, readAt, counters }: Evidence,
  history: History,
  links: Links,
): Child[] {
  const filter = kind === "qp_error" ? "state=ERR,SQE" : "";
  // Pauses can be found where no flow is, or none that they trouble.
  const problem = PROBLEMS.find((problem) => problem !== "paused" && kind === `flow_${problem}`);
  const hasCounters = history.hasCounters && device !== undefined;
  return [
    ABOUT_RESOURCES.includes(kind)
      ? link("Resources", () => links.resourcesAt((period ?? history.range)[1], filter))
      : hasCounters && link("Counters", () => links.countersOf(counters)),
    problem && link("Flows", () => links.flowsMatching(`problems=${problem}`)),
    // Most of a wire capture's packets are not among the messages.
    readAt !== undefined && !kind.startsWith("flow_") && link("Messages", () => links.messagesAt(readAt)),
  ];
}

function extrasOf(finding: Finding, evidence: Evidence, history: History, links: Links): FindingExtras {
  const { first, last = first } = finding, [start, end] = history.range;
  const period = first === undefined ? undefined : formatPeriod([first, last!], start || first);
  const charted = evidence.period && history.jumps.length > 0 ? formatPeriod(evidence.period, start) : period;
  return {
    place: placeLabel(finding, portsOf(history), evidence.period?.[0] ?? end),
    period,
    remark: charted === period ? undefined : `The host's clock had been set. The charts have this at ${charted}`,
    links: linksOf(finding, evidence, history, links),
  };
}

export function findingsCard(history: History, links: Links): HTMLElement {
  const { health, evidence } = history;
  if (typeof health === "string") return card("Findings", h("p", { class: "quiet" }, ...prose(printable(health))));
  const [firstLine] = formatReport(health).split("\n");
  // A symptom is among the evidence of its cause.
  const findings = health.findings.filter(({ cause }) => cause === undefined);
  return verdictCard(
    firstLine,
    { ...health, findings },
    (finding) => extrasOf(finding, evidence[health.findings.indexOf(finding)], history, links),
  );
}
