import { printable } from "../../../base/text/escape.ts";
import { formatTime } from "../../../base/time.ts";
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

const TABLE_NAMES = Object.keys(RESOURCE_TABLES) as ResourceTableName[];

/** The first table that has rows, else one that was dumped, else one that the kernel refused. */
function firstWithNews(dumps: Record<ResourceTableName, DumpSummary>): ResourceTableName {
  return TABLE_NAMES.find((name) => dumps[name].count > 0) ??
    TABLE_NAMES.find((name) => dumps[name].time !== undefined) ??
    TABLE_NAMES.find((name) => dumps[name].refusals.length > 0) ?? "qp";
}

/** Such as `20260301T120005.000Z`: ISO 8601 without the colons that some file systems refuse. */
function timeInFileName(time: number): string {
  return `${formatTime(time).slice(0, -4).replace(/[-:]/g, "")}Z`;
}

export class ResourcesView implements View {
  readonly element = h("div", { class: "view resources" });
  readonly #capture: Capture;
  readonly #kinds = h("span", { class: "buttons", role: "group", "aria-label": "Kind of resource" });
  readonly #dumped = h("span", { class: "count" });
  readonly #filter = filterBox("Filter resources", "state=ERR  pid=812  -ib_core", () => this.#arrangeAnew());
  readonly #isGrouped = h("input", { type: "checkbox", checked: true, onchange: () => this.#arrangeAnew() });
  readonly #foldAll = button("Fold all", () => this.#toggle(), { class: "link" });
  readonly #count = h("span", { class: "count", role: "status" });
  readonly #nothing = h("div", { class: "overlay" });
  readonly #detail = h("div", { class: "detail", hidden: true });
  readonly #context = new ContextPanes();
  readonly #grid: Grid;
  #picker: MomentPicker | undefined;
  #dumps: Record<ResourceTableName, DumpSummary> | undefined;
  /** The moment of `#dumps`. The picker is ahead of it while a replay runs. */
  #shownTime: number | undefined;
  /** The latest replay, which gives whether its moment came to be shown. */
  #replay: Promise<boolean> | undefined;
  /** Until the reader chooses, `firstWithNews` does. */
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
    if (this.#picker && !this.#dumps && !this.#replay) this.#goTo(this.#picker.time);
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
          () => `${this.#kind}-${timeInFileName(this.#shownTime!)}`,
          (format) => this.#capture.replay.exportResources(this.#kind, format),
          () => this.#whenShown(),
        ),
      ),
      h("div", { class: "table" }, this.#grid.element, this.#nothing),
      splitter(this.#detail),
      this.#detail,
    );
    if (this.#isWanted) this.onShow();
  }

  async #goTo(time: number): Promise<void> {
    const replay = this.#replay = this.#showMoment(time);
    this.#grid.element.ariaBusy = "true";
    let isShown = false;
    try {
      isShown = await replay;
    } finally {
      if (replay === this.#replay) this.#endReplay(isShown);
    }
  }

  async #showMoment(time: number): Promise<boolean> {
    const dumps = await this.#capture.resourcesAt(time);
    if (!dumps) return false;
    this.#dumps = dumps;
    this.#shownTime = time;
    this.#showKind(this.#chosenKind ?? firstWithNews(dumps));
    return true;
  }

  /** After a replay that was cancelled or failed, the picker returns to the moment of the table. */
  #endReplay(isShown: boolean): void {
    this.#replay = undefined;
    this.#grid.element.ariaBusy = null;
    if (isShown) return;
    if (this.#shownTime !== undefined) this.#picker!.revertTo(this.#shownTime);
    else fill(this.#nothing, emptyState("This moment was not read", "Choose a moment to try again."));
  }

  /** Waits for the moment that the picker names, and gives whether the table now shows it. */
  async #whenShown(): Promise<boolean> {
    let isShown = this.#dumps !== undefined;
    for (let awaited; this.#replay && this.#replay !== awaited;) isShown = await (awaited = this.#replay);
    return isShown;
  }

  #showKind(kind: ResourceTableName): void {
    if (kind !== this.#kind) {
      this.#sort = undefined;
      this.#grid.scrollToTop();
    }
    this.#kind = kind;
    const dumps = this.#dumps!,
      { time, gaps, refusals } = dumps[kind],
      hadFocus = this.#kinds.contains(document.activeElement);
    const offered = TABLE_NAMES.filter((other) =>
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

  /** Other rows come into view, so the old scroll position means nothing. */
  #arrangeAnew(): void {
    this.#grid.scrollToTop();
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
