import type { Value } from "../../rdma/fields.ts";
import type { CsvCell } from "../../../base/text/csv.ts";
import { printable } from "../../../base/text/escape.ts";
import { toJson } from "../../../base/text/json.ts";
import { type FilterField, type FilterValue, Query } from "../query.ts";
import type { Arrangement, Column, ExportFormat, Sort, TableRow, TableState, Tone } from "../table.ts";
import { csvFile, jsonFile } from "./files.ts";

export interface Cell {
  /** A key that repeats within a row gets a column for each time, and a filter looks in all of them. */
  key: string;
  /** What is sorted, filtered and exported. A filter matches any element of a list. */
  value: Value | undefined;
  /** What is shown, if that differs. */
  shown?: string;
  /** What CSV gets, if that differs. */
  csv?: string;
  /** Other values that a filter takes for this one, such as the address in `address:port`. */
  aliases?: FilterValue[];
}

export interface TableSpec<Item> {
  /** Made anew at each use, so that a large table is not held twice. */
  cellsOf(item: Item): Cell[];
  toneOf(item: Item): Tone | undefined;
  /** Keys that are exported and searched, but have no column. */
  hidden?: string[];
  /** Cells that only filters see, such as the words of a group's heading. */
  filterCellsOf?(item: Item): Cell[];
  /** The item as JSON, where a command prints it otherwise than as an object of its cells. */
  jsonOf?(item: Item): string;
  groups?: {
    keyOf(item: Item): string;
    describe(members: Item[]): string[];
    /** By key, whether the reader has closed or opened a group. Tables can share this. */
    closed: Map<string, boolean>;
  };
}

type Group = [key: string, ids: number[]];

const MAX_COLUMN_WIDTH = 60;
/** A group with more rows starts closed, or it would push the others out of view. */
const MAX_OPEN_GROUP_ROWS = 24;
const naturalOrder = new Intl.Collator("en", { numeric: true }).compare;

function isNumber(value: unknown): value is number | bigint {
  return typeof value === "number" || typeof value === "bigint";
}

function textOf({ value, shown }: Cell): string {
  return printable(shown ?? String(value ?? ""));
}

function toFilterField(cell: Cell): FilterField {
  const { key, value, shown, aliases = [] } = cell;
  const own = value === undefined ? [] : typeof value === "object" ? value : [value];
  return { key, values: [...own, ...aliases, ...shown && own.length > 0 ? [shown] : []], text: textOf(cell) };
}

/** The cells by the titles of their columns: `key`, then `key (2)` and so on if it repeats. */
function byTitle(cells: Cell[]): Map<string, Cell> {
  const titled = new Map<string, Cell>();
  for (const cell of cells) {
    let title = cell.key;
    for (let repeat = 2; titled.has(title); repeat++) title = `${cell.key} (${repeat})`;
    titled.set(title, cell);
  }
  return titled;
}

function compare(a: Value, b: Value): number {
  return isNumber(a) && isNumber(b) ? (a < b ? -1 : Number(a > b)) : naturalOrder(String(a), String(b));
}

/** Filters, sorts and groups items for a `Grid`. An item's id is its index; a group's is negative. */
export class TableModel<Item> {
  readonly items: readonly Item[];
  readonly #spec: TableSpec<Item>;
  /** Of the columns that have a value in some row, hidden ones too. */
  readonly #titles: string[];
  /** The columns' keys, used or not. */
  readonly #keys: string[];
  readonly #columns: Column[];
  readonly #closedUnfiltered: Map<string, boolean>;
  /** A filter opens every group, so that no match is hidden. The reader's choices return when it is cleared. */
  #filtered: { filter: string; closed: Map<string, boolean> } | undefined;
  #groups: Group[] | undefined;
  #matched: number[] = [];
  #visible: number[] = [];

  constructor(items: readonly Item[], spec: TableSpec<Item>) {
    this.items = items;
    this.#spec = spec;
    this.#closedUnfiltered = spec.groups?.closed ?? new Map();
    const columns = new Map<string, Column & { isUsed: boolean }>();
    for (const item of items) {
      for (const [title, cell] of this.#cellsByTitle(item)) {
        const { value } = cell;
        if (!columns.has(title)) columns.set(title, { title, width: title.length + 1, isNumeric: true, isUsed: false });
        if (value === undefined) continue;
        const column = columns.get(title)!;
        column.isUsed = true;
        column.isNumeric &&= isNumber(value);
        column.width = Math.min(MAX_COLUMN_WIDTH, Math.max(column.width, (cell.shown ?? String(value)).length));
      }
    }
    const used = [...columns.values()].filter(({ isUsed }) => isUsed);
    this.#keys = [...columns.keys()];
    this.#titles = used.map(({ title }) => title);
    this.#columns = used.filter(({ title }) => !spec.hidden?.includes(title));
  }

  arrange({ filter, sort, isGrouped }: Arrangement): TableState {
    const query = new Query(filter, this.#keys), { groups } = this.#spec;
    if (query.isEmpty) this.#filtered = undefined;
    else if (filter !== this.#filtered?.filter) this.#filtered = { filter, closed: new Map() };
    const ids = [...this.items.keys()].filter((id) => query.isEmpty || this.#matches(this.items[id], query));
    this.#matched = sort ? this.#sorted(ids, sort) : ids;
    this.#groups = undefined;
    if (groups && isGrouped) {
      const members = Map.groupBy(this.#matched, (id) => groups.keyOf(this.items[id]));
      this.#groups = [...members].sort(([, a], [, b]) => b.length - a.length);
      this.#matched = this.#groups.flatMap(([, ids]) => ids);
    }
    return this.#layOut();
  }

  /** Opens or closes the group with this id, or without one all groups. */
  toggle(id?: number): TableState {
    const groups = (this.#groups ?? []).filter((_, i) => id === undefined || i === ~id);
    const closes = groups.some((group) => !this.#isClosed(group));
    for (const [key] of groups) (this.#filtered?.closed ?? this.#closedUnfiltered).set(key, closes);
    return this.#layOut();
  }

  rows(start: number, count: number): TableRow[] {
    return this.#visible.slice(start, start + count).map((id) => {
      if (id < 0) return this.#groupRow(id);
      const cells = this.#cellsByTitle(this.items[id]);
      const texts = this.#columns.map(({ title }) => cells.has(title) ? textOf(cells.get(title)!) : "");
      return { id, cells: texts, tone: this.#spec.toneOf(this.items[id]) };
    });
  }

  /** Every row that passes the filter, in the order shown, with exact values. */
  export(format: ExportFormat): Promise<Blob> {
    const items = this.#matched.map((id) => this.items[id]);
    if (format === "csv") return csvFile(this.#titles, items, (item) => this.#csvCells(item));
    return jsonFile(items.map((item) => this.#spec.jsonOf?.(item) ?? this.#json(item)));
  }

  #csvCells(item: Item): CsvCell[] {
    const cells = this.#cellsByTitle(item);
    return this.#titles.map((title) => {
      const { value, csv } = cells.get(title) ?? {};
      return csv ?? (typeof value === "object" ? value.join(" ") : value);
    });
  }

  #json(item: Item): string {
    const cells = this.#cellsByTitle(item);
    return toJson(Object.fromEntries(this.#titles.map((title) => [title, cells.get(title)?.value])));
  }

  #cellsByTitle(item: Item): Map<string, Cell> {
    return byTitle(this.#spec.cellsOf(item));
  }

  #matches(item: Item, query: Query): boolean {
    const { hidden = [] } = this.#spec;
    const cells = [...this.#spec.cellsOf(item), ...this.#spec.filterCellsOf?.(item) ?? []];
    const fields = cells.map(toFilterField);
    // Part of a value that has no column is no reason to keep a row.
    for (const field of fields) if (hidden.includes(field.key)) field.text = "";
    return query.match({ fields }) !== undefined;
  }

  /** Rows without the value come last, either way. */
  #sorted(ids: number[], { column, descending }: Sort): number[] {
    const keyed = ids.map((id) => ({
      id,
      value: this.#cellsByTitle(this.items[id]).get(column)?.value,
    }));
    return keyed.sort(({ value: a }, { value: b }) =>
      a === b ? 0 : a === undefined ? 1 : b === undefined ? -1 : descending ? compare(b, a) : compare(a, b)
    ).map(({ id }) => id);
  }

  #isClosed([key, ids]: Group): boolean {
    if (this.#filtered) return this.#filtered.closed.get(key) ?? false;
    return this.#closedUnfiltered.get(key) ?? (ids.length > MAX_OPEN_GROUP_ROWS && this.#groups!.length > 1);
  }

  #layOut(): TableState {
    this.#visible = this.#groups?.flatMap((group, i) => this.#isClosed(group) ? [~i] : [~i, ...group[1]]) ??
      this.#matched;
    return {
      columns: this.#columns,
      count: this.#visible.length,
      groups: this.#groups?.length ?? 0,
      matched: this.#matched.length,
      total: this.items.length,
    };
  }

  #groupRow(id: number): TableRow {
    const group = this.#groups![~id], [, ids] = group;
    const cells = this.#spec.groups!.describe(ids.map((id) => this.items[id])).filter(Boolean).map(printable);
    return { id, cells, group: this.#isClosed(group) ? "closed" : "open" };
  }
}
