// The tables that workers hold and the page draws, a window at a time.
import type { Field } from "../../protocol/core/layout.ts";

export interface Column {
  title: string;
  /** In characters. */
  width: number;
  isNumeric?: boolean;
  /** Left out of a narrow window. */
  isMinor?: boolean;
}

export type Tone = "good" | "warning" | "critical" | "quiet";

export interface TableRow {
  /** Names the row to its worker, wherever a filter or a sort has put it. */
  id: number;
  cells: string[];
  tone?: Tone;
  /** Rows with the same number belong together, as a request and its replies do. */
  family?: number;
  /** The row heads a group, and its cells are not in columns. */
  group?: "open" | "closed";
}

export interface Sort {
  column: string;
  descending: boolean;
}

export type ExportFormat = "json" | "csv";

export interface Arrangement {
  filter: string;
  sort?: Sort;
  isGrouped?: boolean;
}

export interface TableState {
  columns: Column[];
  /** Rows in view: with the heads of groups, and without what closed groups hide. */
  count: number;
  groups: number;
  matched: number;
  total: number;
}

/** A line of a tree of fields. */
export interface TreeField extends Field {
  children: TreeField[];
  /** A warning beside the value, such as that a counter is saturated. */
  warning?: string;
  /** For the filter: the number and its names, where the label shows both. */
  values?: (string | number)[];
}
