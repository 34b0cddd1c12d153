import type { Column, Sort, TableRow } from "../table.ts";
import { button, fill, h } from "./dom.ts";
import { VirtualList } from "./virtual-list.ts";

const PAGE_SIZE = 64, MAX_CACHED_PAGES = 64;

export interface GridOptions {
  label: string;
  fetch(start: number, count: number): Promise<TableRow[]>;
  onSelect(row: TableRow): void;
  /** Enter, or a double click; for the head of a group, a single click too. */
  onActivate?(row: TableRow): void;
  onSort?(sort: Sort): void;
}

/** A table whose rows stay in a worker and are fetched as they come into view. */
export class Grid {
  readonly element: HTMLElement;
  /** Resolves once `onSelect` has been told of the latest selection. Each new one replaces it. */
  selecting: Promise<void> = Promise.resolve();
  readonly #options: GridOptions;
  readonly #list: VirtualList;
  readonly #header = h("div", { class: "row head", role: "row" });
  #columns: Column[] = [];
  #pages = new Map<number, Promise<TableRow[]>>();
  /** Outlives `#pages`, so that old rows stay in view until the new ones have come. */
  readonly #arrived = new Map<number, TableRow[]>();
  #selected: TableRow | undefined;

  constructor(options: GridOptions) {
    this.#options = options;
    this.#list = new VirtualList({
      role: "grid",
      label: options.label,
      header: this.#header,
      render: (index) => this.#render(index),
      onSelect: (index) => this.selecting = this.#onSelect(index),
    });
    this.element = this.#list.element;
    this.element.classList.add("grid");
    this.element.addEventListener("keydown", ({ key, target }) => {
      if (key === "Enter" && target === this.element) this.#activate();
    });
    this.element.addEventListener("click", ({ target, detail }) => {
      const row = (target as Element).closest(".row:not(.head)");
      if (row && (detail === 2 || row.classList.contains("group"))) this.#activate();
    });
  }

  setColumns(columns: Column[], sort?: Sort): void {
    const focused = [...this.#header.querySelectorAll("button")].indexOf(document.activeElement as HTMLButtonElement);
    this.#columns = columns;
    const tracks = (shown: Column[]): string =>
      shown.map(({ width }, i) => {
        const size = `calc(${width}ch + 16px)`;
        return i === shown.length - 1 && !shown[i].isNumeric ? `minmax(${size}, 1fr)` : size;
      }).join(" ");
    this.element.style.setProperty("--all-columns", tracks(columns));
    this.element.style.setProperty("--main-columns", tracks(columns.filter(({ isMinor }) => !isMinor)));
    fill(this.#header, ...columns.map((column) => this.#heading(column, sort)));
    this.#header.querySelectorAll("button")[focused]?.focus({ preventScroll: true });
  }

  /** The rows have changed. `selected` is where the selected row now is, or -1. */
  update(count: number, selected: number = this.#list.selected): void {
    this.#pages = new Map();
    this.element.setAttribute("aria-rowcount", String(count + 1));
    if (selected < 0) this.#selected = undefined;
    // The browser would leave a table that has shrunk scrolled to its end.
    if (selected < 0 && count < this.#list.count && !this.#list.shows(0, count)) this.scrollToTop();
    this.#list.mark(selected);
    this.#list.update(count);
  }

  select(position: number): void {
    this.#list.select(position);
  }

  scrollToTop(): void {
    this.element.scrollTop = 0;
  }

  revealSelected(): void {
    if (this.#list.selected >= 0) this.#list.reveal(this.#list.selected);
  }

  #heading(column: Column, sort?: Sort): HTMLElement {
    const { onSort } = this.#options, isSorted = sort?.column === column.title;
    return h(
      "span",
      {
        role: "columnheader",
        class: cellClass(column),
        "aria-sort": isSorted && (sort.descending ? "descending" : "ascending"),
      },
      onSort
        ? button(column.title, () => {
          // The first rows are what a sort is for.
          this.scrollToTop();
          onSort({ column: column.title, descending: isSorted && !sort.descending });
        })
        : column.title,
    );
  }

  #page(number: number): Promise<TableRow[]> {
    const pages = this.#pages;
    if (!pages.has(number)) {
      if (this.#arrived.size > MAX_CACHED_PAGES) this.#forgetFarFrom(number);
      const page = this.#options.fetch(number * PAGE_SIZE, PAGE_SIZE).then((rows) => {
        if (pages !== this.#pages) return rows;
        this.#arrived.set(number, rows);
        if (this.#list.shows(number * PAGE_SIZE, (number + 1) * PAGE_SIZE)) this.#list.update();
        return rows;
      });
      pages.set(number, page);
    }
    return pages.get(number)!;
  }

  #forgetFarFrom(number: number): void {
    for (const other of this.#arrived.keys()) {
      if (Math.abs(other - number) < MAX_CACHED_PAGES / 4) continue;
      this.#arrived.delete(other);
      this.#pages.delete(other);
    }
  }

  async #rowAt(index: number): Promise<TableRow | undefined> {
    return (await this.#page(Math.floor(index / PAGE_SIZE)))[index % PAGE_SIZE];
  }

  async #onSelect(index: number): Promise<void> {
    const row = await this.#rowAt(index);
    if (!row || index !== this.#list.selected) return;
    const isOtherFamily = row.family !== this.#selected?.family;
    this.#selected = row;
    if (isOtherFamily) this.#list.update();
    this.#options.onSelect(row);
  }

  async #activate(): Promise<void> {
    const row = this.#list.selected < 0 ? undefined : await this.#rowAt(this.#list.selected);
    if (row) this.#options.onActivate?.(row);
  }

  #render(index: number): HTMLElement {
    const number = Math.floor(index / PAGE_SIZE);
    this.#page(number);
    // Prefetch the nearer neighbouring page, so that steady scrolling never waits.
    const neighbour = number + (index % PAGE_SIZE < PAGE_SIZE / 2 ? -1 : 1);
    if (neighbour >= 0 && neighbour * PAGE_SIZE < this.#list.count) this.#page(neighbour);
    const row = this.#arrived.get(number)?.[index % PAGE_SIZE];
    if (!row) return h("div", { class: "row pending", role: "row" });
    const isRelated = row.family !== undefined && row.family === this.#selected?.family;
    return h(
      "div",
      {
        class: ["row", row.tone, row.group && "group", isRelated && "related"].filter(Boolean).join(" "),
        role: "row",
        "aria-rowindex": index + 2,
        "aria-expanded": row.group && String(row.group === "open"),
      },
      ...row.cells.map((cell, i) =>
        h("span", { role: "gridcell", class: !row.group && cellClass(this.#columns[i], cell) }, cell)
      ),
    );
  }
}

function cellClass(column: Column | undefined, text: string = ""): string | undefined {
  // Beyond ASCII a character can be wider than one column.
  const mayOverflow = text.length > (column?.width ?? 0) || /[^ -~]/.test(text);
  return [column?.isNumeric && "numeric", column?.isMinor && "minor", mayOverflow && "long"].filter(Boolean).join(
    " ",
  ) || undefined;
}
