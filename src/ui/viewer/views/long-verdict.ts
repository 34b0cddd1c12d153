// The verdict on a fabric or a fleet, where thousands of things can fail at once.
import type { Finding } from "../../../analysis/verdict/finding.ts";
import type { Verdict } from "../../../analysis/verdict/verdict.ts";
import { plural } from "../../../base/text/plural.ts";
import { formatVerdict } from "../../verdict/text.ts";
import { link } from "./overview/card.ts";
import { type FindingExtras, findingItem, verdictCard } from "./verdict.ts";

const FIRST_SHOWN = 30, MORE_SHOWN = 200;

/** `title` begins the first line, as `FABRIC` does. */
export function longVerdictCard<Item extends Finding>(
  title: string,
  scope: string,
  verdict: Verdict<Item>,
  extrasOf: (finding: Item) => FindingExtras,
): HTMLElement {
  const [firstLine] = formatVerdict(verdict, title, scope).split("\n", 1);
  const rest = [...verdict.findings], unchecked = verdict.not_checked.length - FIRST_SHOWN;
  const not_checked = [...verdict.not_checked.slice(0, FIRST_SHOWN), ...unchecked > 0 ? [`and ${unchecked} more`] : []];
  const element = verdictCard(firstLine, { ...verdict, findings: rest.splice(0, FIRST_SHOWN), not_checked }, extrasOf);
  if (rest.length === 0) return element;
  const more = link(plural(rest.length, "more finding"), () => {
    more.before(...rest.splice(0, MORE_SHOWN).map((finding) => findingItem(finding, false, extrasOf(finding))));
    more.textContent = plural(rest.length, "more finding");
    more.hidden = rest.length === 0;
  });
  element.querySelector(".finding:last-of-type")!.after(more);
  return element;
}
