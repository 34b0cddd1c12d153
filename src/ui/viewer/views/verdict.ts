// A verdict and its findings, as the commands print them.
import type { Finding, Severity } from "../../../analysis/verdict/finding.ts";
import type { Status, Verdict } from "../../../analysis/verdict/verdict.ts";
import { printable } from "../../../base/text/escape.ts";
import { portName } from "../../../base/text/port-name.ts";
import { adviceInPageTerms } from "../page-terms.ts";
import { formatPeriod } from "../format.ts";
import type { Tone } from "../table.ts";
import { type Child, h, prose } from "../widgets/dom.ts";
import { badge, card } from "./overview/card.ts";

export const SEVERITY_TONES: Readonly<Record<Severity | Status, Tone>> = {
  ok: "good",
  note: "quiet",
  unknown: "quiet",
  warning: "warning",
  critical: "critical",
};

/** What a view adds to a finding. */
export interface FindingExtras {
  /** Where it is, if the view has a better name for that than the finding's own. */
  place?: string;
  /** When it was seen, if the view words that itself. */
  period?: string;
  /** One more line of evidence. */
  remark?: string;
  links?: Child[];
}

function text(sentence: string): Child[] {
  return prose(printable(sentence));
}

export function findingItem(finding: Finding, isOpen: boolean, extras: FindingExtras = {}): HTMLElement {
  const { severity, host, summary, evidence, advice, first, last = first } = finding;
  const period = extras.period ?? (first !== undefined && formatPeriod([first, last!]));
  const { place = printable([host, portName(finding)].filter(Boolean).join(" ")), remark, links = [] } = extras;
  const lines = remark ? [...evidence, remark] : evidence;
  return h(
    "details",
    { class: "finding", open: isOpen },
    h(
      "summary",
      {},
      badge(severity, SEVERITY_TONES[severity]),
      h("span", {}, place && h("strong", {}, `${place} `), h("span", { class: "summary" }, ...text(summary))),
      period && h("span", { class: "period quiet" }, period),
    ),
    lines.length > 0 && h("ul", {}, ...lines.map((line) => h("li", {}, ...text(line)))),
    h("p", { class: "quiet" }, ...text(adviceInPageTerms(advice))),
    links.some(Boolean) && h("p", { class: "links" }, ...links),
  );
}

/** `firstLine` is that of the command's text. The worst finding starts open. */
export function verdictCard<Item extends Finding>(
  firstLine: string,
  { status, findings, not_checked }: Verdict<Item>,
  extrasOf?: (finding: Item) => FindingExtras,
): HTMLElement {
  return card(
    ["Findings", badge(status === "ok" ? "OK" : status, SEVERITY_TONES[status])],
    h("p", { class: "verdict" }, ...prose(firstLine)),
    ...findings.map((finding, i) => findingItem(finding, i === 0 && finding.severity !== "note", extrasOf?.(finding))),
    not_checked.length > 0 && h(
      "div",
      { class: "not-checked quiet" },
      h("strong", {}, "Not checked"),
      h("ul", {}, ...not_checked.map((what) => h("li", {}, ...text(what)))),
    ),
  );
}
