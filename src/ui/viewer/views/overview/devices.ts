import { printable } from "../../../../base/text/escape.ts";
import type { DeviceHistory, Facts, PortHistory } from "../../model/history.ts";
import type { Links } from "../../page/view.ts";
import { h, prose } from "../../widgets/dom.ts";
import { badge, card, link, stateTone } from "./card.ts";

function inline(facts: Facts): HTMLElement {
  const known = facts.filter(([, value]) => value);
  return h(
    "p",
    { class: "inline-facts" },
    ...known.map(([name, value]) => h("span", {}, h("span", { class: "quiet" }, `${name} `), value)),
  );
}

function portRow({ id, label, state, facts }: PortHistory, links: Links): HTMLElement {
  return h(
    "div",
    { class: "port" },
    link(label, () => links.countersOf({ portId: id }), "Its counters"),
    state && badge(printable(state), stateTone(state)),
    inline(facts),
  );
}

export function deviceCard({ name, facts, errors, ports }: DeviceHistory, links: Links): HTMLElement {
  return card(
    name,
    inline(facts),
    ...errors.map((error) => h("p", { class: "quiet" }, ...prose(printable(error)))),
    ...ports.filter(({ port }) => port !== null).map((port) => portRow(port, links)),
  );
}
