import type { FabricLinkEnd, FabricLinkReport } from "../../../../analysis/fabric/report.ts";
import { printable } from "../../../../base/text/escape.ts";
import { formatCount } from "../../../../base/units.ts";
import { button, facts, h } from "../../widgets/dom.ts";

function nameOf({ name, port }: FabricLinkEnd): string {
  return printable(`${name}/${port}`);
}

function endPane(end: FabricLinkEnd): HTMLElement {
  const { guid, lid, counters, saturated, growth } = end;
  const values = Object.entries(counters ?? {}).map(([name, value]): [string, string] => {
    const remarks = [saturated.includes(name) && "saturated", growth?.[name] && `+${formatCount(growth[name])}`];
    const said = remarks.filter(Boolean).join(", ");
    return [name, formatCount(value) + (said && ` (${said})`)];
  });
  return h(
    "section",
    { class: "pane", tabindex: 0, "aria-label": nameOf(end) },
    h("h2", {}, nameOf(end)),
    facts([["GUID", guid], ["LID", String(lid ?? "none")], ["Counters", !counters && "not read"], ...values]),
  );
}

/** Both ends of a link, with all their counters. */
export function linkDetail({ ends }: FabricLinkReport, onClose: () => void): HTMLElement[] {
  const title = h("strong", {}, ends.map(nameOf).join(" ↔ "));
  return [
    h("div", { class: "bar detail-title" }, title, button("Close", onClose, { class: "link count" })),
    h("div", { class: "panes" }, ...ends.map(endPane)),
  ];
}
