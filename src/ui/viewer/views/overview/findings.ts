import type { HealthReport } from "../../../../analysis/health/report.ts";
import type { Finding, Severity } from "../../../../analysis/verdict/finding.ts";
import type { Status } from "../../../../analysis/verdict/verdict.ts";
import { printable } from "../../../../base/text/escape.ts";
import { formatClock } from "../../format.ts";
import { fromHostTime } from "../../model/clock.ts";
import type { History } from "../../model/history.ts";
import type { Links } from "../../page/view.ts";
import type { Tone } from "../../table.ts";
import { type Child, h, prose } from "../../widgets/dom.ts";
import { badge, card, link } from "./card.ts";
import { placeOf } from "../events.ts";

const TONES: Readonly<Record<Severity | Status, Tone>> = {
  ok: "good",
  note: "quiet",
  unknown: "quiet",
  warning: "warning",
  critical: "critical",
};
const ABOUT_RESOURCES: readonly Finding["kind"][] = ["qp_error", "device_limit", "cgroup_limit", "leak"];

function text(sentence: string): Child[] {
  return prose(printable(sentence));
}

function findingItem(finding: Finding, isOpen: boolean, { jumps, range }: History, links: Links): HTMLElement {
  const { severity, kind, device, port, summary, evidence, advice } = finding;
  const [first, last] = [finding.first, finding.last].map((time) => time && fromHostTime(jumps, time));
  const place = placeOf(finding);
  return h(
    "details",
    { class: "finding", open: isOpen },
    h(
      "summary",
      {},
      badge(severity, TONES[severity]),
      h("span", {}, place && h("strong", {}, `${place} `), ...text(summary)),
    ),
    evidence.length > 0 && h("ul", {}, ...evidence.map((line) => h("li", {}, ...text(line)))),
    h("p", { class: "quiet" }, ...text(advice)),
    h(
      "p",
      { class: "links" },
      ABOUT_RESOURCES.includes(kind)
        ? link("Resources", () => links.resourcesAt(last ?? range[1], kind === "qp_error" ? "state=ERR,SQE" : ""))
        : device && link("Counters", () => links.countersOf(device, port)),
      first !== undefined && link(`Messages at ${formatClock(first, 0)}`, () => links.messagesAt(first)),
    ),
  );
}

export function findingsCard(health: HealthReport | string, history: History, links: Links): HTMLElement {
  if (typeof health === "string") return card("Findings", h("p", { class: "quiet" }, ...text(health)));
  const { status, findings, not_checked } = health;
  return card(
    ["Findings", badge(status === "ok" ? "OK" : status, TONES[status])],
    findings.length === 0 && h("p", {}, "Nothing wrong was found."),
    ...findings.map((finding, i) => findingItem(finding, i === 0 && finding.severity !== "note", history, links)),
    not_checked.length > 0 && h("p", { class: "quiet" }, "Not checked: ", ...text(not_checked.join("; "))),
  );
}
