// The groups of like hosts, from which each host can be opened.
import type { FleetReport, HostGroup } from "../../../../analysis/compare/report.ts";
import { type Severity, worstOf } from "../../../../analysis/verdict/finding.ts";
import { printable } from "../../../../base/text/escape.ts";
import { foldHostNames } from "../../../../base/text/host-list.ts";
import { plural } from "../../../../base/text/plural.ts";
import { button, fill, filterBox, h } from "../../widgets/dom.ts";
import { card, link } from "../overview/card.ts";
import { SEVERITY_TONES } from "../verdict.ts";

const FEW_HOSTS = 32, FEW_GROUPS = 12;

export type OpenHost = (host: string) => void;

/** The first `few`, and a button that puts the rest in its place. */
function firstFew<Item>(items: readonly Item[], few: number, draw: (item: Item) => HTMLElement): HTMLElement[] {
  if (items.length <= few) return items.map(draw);
  const more = link(`${items.length - few} more`, () => more.replaceWith(...items.slice(few).map(draw)));
  return [...items.slice(0, few).map(draw), more];
}

export function hostsCard({ groups, findings }: FleetReport, open: OpenHost): HTMLElement {
  const worst = new Map<string, Severity>();
  for (const [host, own] of Map.groupBy(findings, ({ host }) => host)) {
    const severity = worstOf(own.map(({ severity }) => severity));
    if (severity !== "note") worst.set(host, severity);
  }

  function hostButton(host: string): HTMLElement {
    const severity = worst.get(host), name = printable(host);
    return button(severity ? `${name} ${severity === "unknown" ? "?" : "⚠"}` : name, () => open(host), {
      class: `host ${severity ? SEVERITY_TONES[severity] : ""}`,
      "aria-label": `Open ${name}`,
      title: severity,
    });
  }

  function groupItem([group, shown]: [HostGroup, string[]]): HTMLElement {
    const { hosts, traits } = group;
    const own = group === groups[0] ? traits : traits.filter((trait) => !groups[0].traits.includes(trait));
    const markedFirst = [...new Set([...shown.filter((host) => worst.has(host)), ...shown])];
    return h(
      "div",
      { class: "host-group" },
      h("strong", {}, plural(hosts.length, "host")),
      own.length > 0 && h("ul", {}, ...own.map((trait) => h("li", {}, printable(trait)))),
      h("div", { class: "buttons" }, ...firstFew(markedFirst, FEW_HOSTS, hostButton)),
    );
  }

  const list = h("div");
  function show(filter: string): void {
    const wanted = (host: string): boolean => host.toLowerCase().includes(filter.trim().toLowerCase());
    const matches = groups.map((group): [HostGroup, string[]] => [group, group.hosts.filter(wanted)]);
    const items = firstFew(matches.filter(([, hosts]) => hosts.length > 0), FEW_GROUPS, groupItem);
    fill(list, ...items, items.length === 0 && h("p", { class: "quiet" }, "No host matches."));
  }
  show("");
  const title = groups.length > 1 ? "Groups of like hosts, each by how it differs from the first" : "Hosts, all alike";
  return card(title, filterBox("Find a host", "a part of a host's name", show), list);
}

export function sharedCard({ shared }: FleetReport): HTMLElement | false {
  const lines = shared.map(({ trait, value, places }) =>
    h("li", {}, printable(`${trait} ${value}${places.length > 0 ? ` on ${foldHostNames(places)}` : ""}`))
  );
  return lines.length > 0 && card("The hosts agree on", h("ul", {}, ...lines));
}
