import type { FabricFinding } from "../../../../analysis/fabric/report.ts";
import { printable } from "../../../../base/text/escape.ts";
import { plural } from "../../../../base/text/plural.ts";
import { formatToSecond } from "../../../../base/time.ts";
import { formatCount } from "../../../../base/units.ts";
import type { SwitchPlan } from "../../fabric/plan.ts";
import type { FabricList, FabricOutline, FabricService } from "../../fabric/service.ts";
import { countOf } from "../../format.ts";
import type { Capture } from "../../page/capture.ts";
import { exportButtons } from "../../page/download.ts";
import type { View } from "../../page/view.ts";
import type { Remote } from "../../rpc.ts";
import type { Sort, TableRow } from "../../table.ts";
import { button, emptyState, fill, filterBox, h } from "../../widgets/dom.ts";
import { Grid } from "../../widgets/grid.ts";
import { splitter } from "../../widgets/splitter.ts";
import { longVerdictCard } from "../long-verdict.ts";
import { link } from "../overview/card.ts";
import type { FindingExtras } from "../verdict.ts";
import { linkDetail } from "./link-detail.ts";
import { FabricMap } from "./map.ts";

const LISTS: Readonly<Record<FabricList, string>> = { links: "Links", nodes: "Nodes" };
/** A finding can be about hundreds of ports. */
const MAX_LINKED_SWITCHES = 4;

function sizeOf({ counts }: FabricOutline): string {
  return `${plural(counts.nodes, "node")}, ${plural(counts.links, "link")}`;
}

function headline(outline: FabricOutline): HTMLElement {
  const { local, managers, end } = outline;
  const masters = managers.filter(({ state }) => state === "MASTER").map(({ name, port }) => `${name}/${port}`);
  const parts = [
    `Swept from ${local.name}/${local.port} at ${formatToSecond(end).replace("T", " ").replace("Z", " UTC")}`,
    masters.length > 0 ? `Master: ${masters.join(", ")}` : "No master",
  ];
  return h(
    "div",
    { class: "headline" },
    h("h1", {}, sizeOf(outline)),
    ...parts.map((part) => h("span", { class: "quiet" }, printable(part))),
  );
}

/** What `fabric --from` reports. Only a capture that holds a sweep has this view. */
export class FabricView implements View {
  readonly element = h("div", { class: "view fabric" });
  readonly applies: Promise<{ leads: boolean }>;
  readonly #lists = new Map<FabricList, HTMLElement>();
  readonly #filter = filterBox("Filter the fabric", "gpu017  width=1X  errors!=0", () => this.#arrange());
  readonly #scope = button("", () => this.#choose(undefined), { hidden: true, "aria-pressed": "true" });
  readonly #count = h("span", { class: "count", role: "status" });
  readonly #nothing = h("div", { class: "overlay" });
  readonly #detail = h("div", { class: "detail", hidden: true });
  readonly #grid: Grid = new Grid({
    label: "Fabric",
    fetch: (start, count) => this.#service.rows(start, count),
    onSelect: (row) => this.#showDetail(row),
    onSort: (sort) => {
      this.#sort = sort;
      this.#arrange();
    },
  });
  #service!: Remote<FabricService>;
  #map!: FabricMap;
  #switches: readonly SwitchPlan[] = [];
  #list: FabricList = "links";
  #node: number | undefined;
  #sort: Sort | undefined;

  constructor(capture: Capture) {
    this.applies = new Promise((resolve) => {
      capture.on("status", () => this.#read(capture, resolve));
    });
  }

  async #read(capture: Capture, onSweep: (how: { leads: boolean }) => void): Promise<void> {
    if (this.#service || !capture.contents || capture.isCancelled) return;
    const { mads, families } = capture.contents.totals;
    if (mads.count === 0) return;
    this.#service = capture.startService<FabricService>("fabric");
    const outline = await this.#service.read(capture.file);
    if (!outline) return;
    this.#build(capture, outline);
    onSweep({ leads: families.length === 0 });
  }

  #build(capture: Capture, outline: FabricOutline): void {
    this.#switches = outline.switches;
    this.#map = new FabricMap(outline, capture.signal, (node) => this.#choose(node));
    for (const list of Object.keys(LISTS) as FabricList[]) {
      const element = button(LISTS[list], () => this.#showList(list));
      element.append(" ", h("span", { class: "quiet" }, formatCount(outline.counts[list])));
      this.#lists.set(list, element);
    }
    const lower = h(
      "div",
      { class: "fabric-lists" },
      h(
        "div",
        { class: "bar" },
        h("span", { class: "buttons", role: "group", "aria-label": "List" }, ...this.#lists.values()),
        this.#scope,
        this.#filter,
        this.#count,
        exportButtons(capture, () => this.#list, (format) => this.#service.export(format)),
      ),
      h("div", { class: "table" }, this.#grid.element, this.#nothing),
      this.#detail,
    );
    fill(
      this.element,
      headline(outline),
      h(
        "div",
        { class: "fabric-top" },
        h(
          "div",
          { class: "verdict-frame" },
          longVerdictCard("FABRIC", sizeOf(outline), outline, (finding) => this.#extrasOf(finding)),
        ),
        outline.switches.length > 0 && h("div", { class: "map-frame" }, this.#map.element),
      ),
      splitter(lower),
      lower,
    );
    this.#showList("links");
  }

  #extrasOf({ ports = [] }: FabricFinding): FindingExtras {
    const guids = new Set(ports.map(({ guid }) => guid));
    const switches = this.#switches.filter(({ guid }) => guids.has(guid)).slice(0, MAX_LINKED_SWITCHES);
    return {
      links: switches.map(({ name, node }) =>
        link(`Links of ${printable(name)}`, () => {
          this.#filter.value = "";
          this.#choose(node, "links");
        })
      ),
    };
  }

  #choose(node: number | undefined, list: FabricList = this.#list): void {
    this.#node = node;
    this.#map.choose(node);
    const name = printable(this.#switches.find((each) => each.node === node)?.name ?? "");
    this.#scope.hidden = node === undefined;
    this.#scope.textContent = `${name} ✕`;
    this.#scope.ariaLabel = `Stop listing only ${name}`;
    this.#showList(list);
  }

  #showList(list: FabricList): void {
    if (list !== this.#list) this.#sort = undefined;
    this.#list = list;
    for (const [other, element] of this.#lists) element.ariaPressed = String(other === list);
    this.#arrange();
  }

  async #arrange(): Promise<void> {
    const list = this.#list, how = { filter: this.#filter.value, sort: this.#sort };
    const { columns, count, matched, total } = await this.#service.arrange(list, this.#node, how);
    this.#grid.setColumns(columns, how.sort);
    this.#grid.update(count, -1);
    this.#count.textContent = countOf(matched, total, list === "links" ? "link" : "node");
    this.#detail.hidden = true;
    fill(this.#nothing, count === 0 && emptyState(total > 0 ? "No row matches" : "There are no links"));
  }

  async #showDetail({ id }: TableRow): Promise<void> {
    const chosen = await this.#service.link(id);
    if (!chosen) return;
    const close = (): void => {
      this.#detail.hidden = true;
      this.#grid.element.focus();
    };
    fill(this.#detail, ...linkDetail(chosen, close));
    this.#detail.hidden = false;
    this.#grid.revealSelected();
  }
}
