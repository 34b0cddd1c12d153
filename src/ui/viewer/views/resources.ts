import { printable } from "../../../base/text/escape.ts";
import { formatCount } from "../../../base/units.ts";
import { countOf, formatClock } from "../format.ts";
import type { History } from "../model/history.ts";
import type { Capture } from "../page/capture.ts";
import { exportButtons } from "../page/download.ts";
import type { Links, View } from "../page/view.ts";
import { whenReplayed } from "../page/when-replayed.ts";
import type { Sort, TableRow, TableState } from "../table.ts";
import { button, emptyState, facts, fill, filterBox, h } from "../widgets/dom.ts";
import { Grid } from "../widgets/grid.ts";
import { splitter } from "../widgets/splitter.ts";
import { RESOURCE_TABLES, type ResourceTableName } from "../resources/kinds.ts";
import type { DumpSummary } from "../resources/snapshot.ts";
import { ContextPanes } from "./context-panes.ts";
import { MomentPicker } from "./moment-picker.ts";

export class ResourcesView implements View {
  readonly element = h("div", { class: "view resources" });
  readonly #capture: Capture;
  readonly #kinds = h("span", { class: "buttons", role: "group", "aria-label": "Kind of resource" });
  readonly #dumped = h("span", { class: "count" });
  readonly #filter = filterBox("Filter resources", "state=ERR  pid=812  -ib_core", () => this.#arrange());
  readonly #isGrouped = h("input", { type: "checkbox", checked: true, onchange: () => this.#arrange() });
  readonly #foldAll = button("Fold all", () => this.#toggle(), { class: "link" });
  readonly #count = h("span", { class: "count", role: "status" });
  readonly #nothing = h("div", { class: "overlay" });
  readonly #detail = h("div", { class: "detail", hidden: true });
  readonly #context = new ContextPanes();
  readonly #grid: Grid;
  #picker: MomentPicker | undefined;
  #dumps: Record<ResourceTableName, DumpSummary> | undefined;
  /** Until the reader chooses, the first kind that has rows is shown. */
  #chosenKind: ResourceTableName | undefined;
  #kind: ResourceTableName = "qp";
  #sort: Sort | undefined;
  #isWanted = false;

  constructor(capture: Capture, links: Links) {
    this.#capture = capture;
    this.#grid = new Grid({
      label: "Resources",
      fetch: (start, count) => capture.replay.resourceRows(this.#kind, start, count),
      onSelect: (row) => this.#showDetail(row),
      onActivate: ({ id, group }) => group && this.#toggle(id),
      onSort: (sort) => {
        this.#sort = sort;
        this.#arrange();
      },
    });
    whenReplayed(capture, this.element, (history) => this.#build(history, links));
  }

  /** A moment costs a replay, so none is read until the view is looked at. */
  onShow(): void {
    this.#isWanted = true;
    if (this.#picker && !this.#dumps) this.#goTo(this.#picker.time);
  }

  onKey(key: string): void {
    if (key === "[" || key === "]") this.#picker?.step(key === "]" ? 1 : -1);
  }

  showTime(time: number, filter?: string): void {
    if (filter !== undefined) this.#filter.value = filter;
    if (filter) this.#chosenKind = undefined;
    this.#picker?.pick(time);
  }

  #build(history: History, links: Links): void {
    this.#picker = new MomentPicker(history, links, this.#capture.signal, (time) => this.#goTo(time));
    fill(
      this.element,
      this.#picker.element,
      h("div", { class: "bar" }, this.#kinds, this.#dumped),
      h(
        "div",
        { class: "bar" },
        this.#filter,
        h("label", {}, this.#isGrouped, "Group by process"),
        this.#foldAll,
        this.#count,
        exportButtons(
          this.#capture,
          () => this.#kind,
          (format) => this.#capture.replay.exportResources(this.#kind, format),
        ),
      ),
      h("div", { class: "table" }, this.#grid.element, this.#nothing),
      splitter(this.#detail),
      this.#detail,
    );
    if (this.#isWanted) this.onShow();
  }

  async #goTo(time: number): Promise<void> {
    const dumps = await this.#capture.resourcesAt(time);
    if (!dumps) return;
    this.#dumps = dumps;
    const kinds = Object.keys(RESOURCE_TABLES) as ResourceTableName[];
    this.#showKind(this.#chosenKind ?? kinds.find((kind) => dumps[kind].count > 0) ?? "qp");
  }

  #showKind(kind: ResourceTableName): void {
    if (kind !== this.#kind) this.#sort = undefined;
    this.#kind = kind;
    const dumps = this.#dumps!,
      { time, gaps, refusals } = dumps[kind],
      hadFocus = this.#kinds.contains(document.activeElement);
    const offered = (Object.keys(RESOURCE_TABLES) as ResourceTableName[]).filter((other) =>
      other === kind || dumps[other].time !== undefined || dumps[other].refusals.length > 0
    );
    fill(
      this.#kinds,
      ...offered.map((other) => {
        const element = button(RESOURCE_TABLES[other].title, () => this.#showKind(this.#chosenKind = other), {
          "aria-pressed": String(other === kind),
        });
        if (dumps[other].time !== undefined) {
          element.append(" ", h("span", { class: "quiet" }, formatCount(dumps[other].count)));
        }
        return element;
      }),
    );
    if (hadFocus) this.#kinds.querySelector<HTMLElement>("[aria-pressed=true]")?.focus();
    this.#dumped.textContent = time === undefined
      ? ""
      : printable([`As dumped at ${formatClock(time)}.`, ...gaps, ...refusals].join(" "));
    this.#arrange();
  }

  async #arrange(): Promise<void> {
    if (!this.#dumps) return;
    const how = { filter: this.#filter.value, sort: this.#sort, isGrouped: this.#isGrouped.checked };
    this.#showTable(await this.#capture.replay.arrangeResources(this.#kind, how), -1);
    this.#detail.hidden = true;
  }

  async #toggle(group?: number): Promise<void> {
    if (!this.#dumps) return;
    const table = await this.#capture.replay.toggleResources(this.#kind, group);
    this.#showTable(table, group === undefined ? -1 : undefined);
  }

  #showTable({ columns, count, matched, total, groups }: TableState, selected: number | undefined): void {
    this.#grid.setColumns(columns, this.#sort);
    this.#grid.update(count, selected);
    this.#count.textContent = countOf(matched, total, "row");
    this.#foldAll.hidden = groups === 0;
    this.#foldAll.textContent = count === groups ? "Unfold all" : "Fold all";
    fill(this.#nothing, count === 0 && this.#whyEmpty(total));
  }

  #whyEmpty(total: number): HTMLElement {
    const { time, refusals } = this.#dumps![this.#kind], { title } = RESOURCE_TABLES[this.#kind];
    if (time !== undefined) return emptyState(total > 0 ? "No row matches" : `There were no ${title} at this moment`);
    if (refusals.length > 0) return emptyState(`The kernel did not list the ${title}`, printable(refusals.join(" ")));
    const advice = "`rdmamon record FILE` dumps every kind of resource.";
    return emptyState(`The capture has no dump of ${title} up to this moment`, advice);
  }

  async #showDetail({ id, group }: TableRow): Promise<void> {
    if (group) return;
    const detail = await this.#capture.replay.resourceDetail(this.#kind, id);
    if (!detail) return;
    const pane = (title: string, contents: HTMLElement): HTMLElement =>
      h(
        "section",
        { class: "pane", tabindex: 0, "aria-label": title },
        h("h2", {}, title),
        contents,
      );
    const close = button("Close", () => {
      this.#detail.hidden = true;
      this.#grid.element.focus();
    }, { class: "link count" });
    fill(
      this.#detail,
      h("div", { class: "bar detail-title" }, h("strong", {}, detail.title), close),
      h(
        "div",
        { class: "panes" },
        pane("Attributes", facts(detail.fields)),
        detail.driver.length > 0 && pane("Driver details", facts(detail.driver)),
        ...detail.context ? this.#context.panes(detail.context) : [],
      ),
    );
    const wasHidden = this.#detail.hidden;
    this.#detail.hidden = false;
    this.#detail.classList.toggle("with-fields", Boolean(detail.context?.tree.length));
    if (wasHidden) this.#grid.revealSelected();
    if (detail.context) this.#context.show(detail.context);
  }
}
