// What `decode --summary` counts.
import type { Summary } from "../../../../capture/summary.ts";
import type { Connect } from "../../../../protocol/mad/connects.ts";
import { plural } from "../../../../base/text/plural.ts";
import { formatCount } from "../../../../base/units.ts";
import { describeOutcome, describeOutcomes } from "../../../decode/summary.ts";
import type { Links } from "../../page/view.ts";
import { type Child, h } from "../../widgets/dom.ts";
import { badge, card, link, shortTable } from "./card.ts";

function counts(title: string, entries: [string, number][], onPick?: (name: string) => void): HTMLElement | false {
  const sorted = entries.filter(([, count]) => count > 0).sort(([, a], [, b]) => b - a);
  if (sorted.length === 0) return false;
  const table = shortTable(
    sorted,
    6,
    ([name, count]) => [onPick ? link(name, () => onPick(name)) : name, formatCount(count)],
  );
  table.classList.add("counts");
  return card(title, table);
}

function totals(text: string): HTMLElement {
  return h("span", { class: "totals quiet" }, text);
}

function connectCells(connect: Connect, links: Links): Child[] {
  const { frame, client, server, outcome } = connect;
  // The badge has the first word.
  const details = describeOutcome(connect).slice(outcome.length);
  return [
    link(`Frame ${frame}`, () => links.messagesFrom(frame)),
    badge(outcome, outcome === "established" ? "good" : outcome === "accepted" ? "warning" : "critical"),
    h("span", {}, details && h("div", {}, details), h("div", { class: details && "quiet" }, `${client} > ${server}`)),
  ];
}

export function contentsCards(summary: Summary, links: Links): { fabric: Child[]; counts: Child[] } {
  const { commands, errors, mads, mad_errors, mad_requests, connects, transport } = summary;
  const { requests, retries, unanswered, first_unanswered } = mad_requests;
  const failuresFirst = connects.list.toSorted((a, b) =>
    Number(a.outcome === "established") - Number(b.outcome === "established")
  );
  return {
    fabric: [
      counts(
        "Errors from the kernel",
        Object.entries(errors),
        (name) => links.messagesMatching(/^\D/.test(name) ? name : `errno=${name}`),
      ),
      failuresFirst.length > 0 &&
      card(
        ["Connects", totals(describeOutcomes(connects))],
        shortTable(failuresFirst, 8, (connect) => connectCells(connect, links)),
      ),
      first_unanswered.length > 0 && card(
        ["MAD requests without a reply", totals(`${formatCount(unanswered)} of ${formatCount(requests)}`)],
        shortTable(first_unanswered, 8, (request) => [
          link(`Frame ${request.frame}`, () => links.messagesFrom(request.frame)),
          `${request.class} ${request.attribute} to ${request.destination}, ${plural(request.tries, "try", "tries")}`,
        ]),
      ),
      counts("MADs with an error status", Object.entries(mad_errors), links.messagesMatching),
      counts("Congestion and loss", [
        ["CNPs", transport.cnps],
        ["ECN marks", transport.ecn_marked],
        ...Object.entries(transport.naks),
      ]),
    ],
    counts: [
      // The list tells an acknowledgement from an error, and the summary does not.
      counts(
        "Netlink messages",
        Object.entries(commands).map(([name, count]) => [name === "ERROR" ? "ACK, ERROR" : name, count]),
        (name) => links.messagesMatching(`command=${name.replace(" ", "")}`),
      ),
      counts("MADs", Object.entries(mads), (name) => links.messagesMatching(`"command=${name}"`)),
      counts("MAD requests", [["sent", requests], ["retries", retries], ["unanswered", unanswered]]),
      counts("Other RoCE and InfiniBand packets", transport.opcodes.map(({ name, packets }) => [name, packets])),
    ],
  };
}
