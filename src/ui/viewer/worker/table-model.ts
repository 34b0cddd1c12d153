import type { Value } from "../../rdma/fields.ts";
import { printable } from "../../../base/text/escape.ts";
import { toJson } from "../../../base/text/json.ts";
import { Query } from "../query.ts";
import type { Arrangement, Column, ExportFormat, Row, Sort, TableState, Tone } from "../table.ts";
import { csvFile, jsonFile } from "./files.ts";

export interface Cell {
  key: string;
  /** What is sorted and exported. */
  value: Value | undefined;
  /** What is shown, if that differs. */
  shown?: string;
}

export interface TableSpec<Item> {
  /** Made anew at each use, so that a large table is not held twice. */
  cellsOf(item: Item): Cell[];
  toneOf(item: Item): Tone | undefined;
  /** Keys that are exported and searched, but have no column. */
  hidden?: string[];
  groups?: {
    keyOf(item: Item): string;
    describe(members: Item[]): string[];
    /** By key, whether the reader has closed or opened a group. Tables can share this. */
    closed: Map<string, boolean>;
  };
}

type Group = [key: string, ids: number[]];

const WIDEST = 60;
/** A group with more rows starts closed, or it would push the others out of view. */
const SCREENFUL = 24;
const naturalOrder = new Intl.Collator("en", { numeric: true }).compare;

function isNumber(value: unknown): value is number | bigint {
  return typeof value === "number" || typeof value === "bigint";
}

function textOf({ value, shown }: Cell): string {
  return printable(shown ?? String(value ?? ""));
}

function compare(a: Value, b: Value): number {
  return isNumber(a) && isNumber(b) ? (a < b ? -1 : Number(a > b)) : naturalOrder(String(a), String(b));
}

/** Filters, sorts and groups items for a `Grid`. An item's id is its index; a group's is negative. */
export class TableModel<Item> {
  readonly items: readonly Item[];
  readonly #spec: TableSpec<Item>;
  readonly #keys: string[] = [];
  readonly #columns: Column[];
  readonly #closed: Map<string, boolean>;
  #groups: Group[] | undefined;
  #matched: number[] = [];
  #visible: number[] = [];

  constructor(items: readonly Item[], spec: TableSpec<Item>) {
    this.items = items;
    this.#spec = spec;
    this.#closed = spec.groups?.closed ?? new Map();
    const columns = new Map<string, Column & { isUsed: boolean }>();
    for (const item of items) {
      for (const cell of spec.cellsOf(item)) {
        const { key, value } = cell;
        if (!columns.has(key)) columns.set(key, { title: key, width: key.length + 1, isNumeric: true, isUsed: false });
        if (value === undefined) continue;
        const column = columns.get(key)!;
        column.isUsed = true;
        column.isNumeric &&= isNumber(value);
        column.width = Math.min(WIDEST, Math.max(column.width, (cell.shown ?? String(value)).length));
      }
    }
    const used = [...columns.values()].filter(({ isUsed }) => isUsed);
    this.#keys = used.map(({ title }) => title);
    this.#columns = used.filter(({ title }) => !spec.hidden?.includes(title));
  }

  arrange({ filter, sort, isGrouped }: Arrangement): TableState {
    const query = new Query(filter), { groups } = this.#spec;
    const ids = [...this.items.keys()].filter((id) => query.isEmpty || query.matches(this.#searchText(this.items[id])));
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
    for (const [key] of groups) this.#closed.set(key, closes);
    return this.#layOut();
  }

  rows(start: number, count: number): Row[] {
    return this.#visible.slice(start, start + count).map((id) => {
      if (id < 0) return this.#groupRow(id);
      const cells = this.#cellsByKey(this.items[id]);
      const texts = this.#columns.map(({ title }) => cells.has(title) ? textOf(cells.get(title)!) : "");
      return { id, cells: texts, tone: this.#spec.toneOf(this.items[id]) };
    });
  }

  /** Every row that passes the filter, in the order shown, with exact values. */
  export(format: ExportFormat): Promise<Blob> {
    const valuesOf = (id: number): (Value | undefined)[] => {
      const cells = this.#cellsByKey(this.items[id]);
      return this.#keys.map((key) => cells.get(key)?.value);
    };
    if (format === "csv") {
      return csvFile(
        this.#keys,
        this.#matched,
        (id) => valuesOf(id).map((value) => typeof value === "object" ? value.join(" ") : value),
      );
    }
    return jsonFile(
      this.#matched.map((id) => toJson(Object.fromEntries(valuesOf(id).map((value, i) => [this.#keys[i], value])))),
    );
  }

  #cellsByKey(item: Item): Map<string, Cell> {
    return new Map(this.#spec.cellsOf(item).map((cell) => [cell.key, cell]));
  }

  #searchText(item: Item): string {
    return this.#spec.cellsOf(item).map(({ key, value, shown }) =>
      value === undefined ? "" : `${key}=${value}${shown === undefined ? "" : ` ${key}=${shown}`}`
    ).join(" ");
  }

  /** Rows without the value come last, either way. */
  #sorted(ids: number[], { column, descending }: Sort): number[] {
    const keyed = ids.map((id) => ({
      id,
      value: this.#spec.cellsOf(this.items[id]).findLast(({ key }) => key === column)?.value,
    }));
    return keyed.sort(({ value: a }, { value: b }) =>
      a === b ? 0 : a === undefined ? 1 : b === undefined ? -1 : descending ? compare(b, a) : compare(a, b)
    ).map(({ id }) => id);
  }

  #isClosed([key, ids]: Group): boolean {
    return this.#closed.get(key) ?? (ids.length > SCREENFUL && this.#groups!.length > 1);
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

  #groupRow(id: number): Row {
    const group = this.#groups![~id], [, ids] = group;
    const cells = this.#spec.groups!.describe(ids.map((id) => this.items[id])).filter(Boolean).map(printable);
    return { id, cells, group: this.#isClosed(group) ? "closed" : "open" };
  }
}
