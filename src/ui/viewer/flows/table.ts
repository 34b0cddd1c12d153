// The table of flows. It has the command's columns, under their keys in CSV.
import type { FlowAnalysis } from "../../../analysis/flows/analysis.ts";
import type { Flow } from "../../../analysis/flows/types.ts";
import { FLOW_COLUMNS, formatCell } from "../../flows/columns.ts";
import type { Tone } from "../table.ts";
import { type Cell, TableModel } from "../worker/table-model.ts";

/** The troubled flows come first, so those beyond are sound unless all are troubled. */
export const MAX_LISTED_FLOWS = 50_000;

/** The problems are what the table is for, so they must be in view without scrolling. */
const OTHER_COLUMNS = FLOW_COLUMNS.filter(({ key }) => key !== "problems");

/** A cell shows its own unit, which need not be that of its key. */
const SHORT_KEYS: Readonly<Record<string, string | undefined>> = {
  goodput_bytes_per_second: "goodput",
  ack_latency_mean_ns: "latency",
  longest_stall_ns: "stall",
};

function cellsOf(flow: Flow): Cell[] {
  return [
    { key: "problems", value: flow.problems },
    ...OTHER_COLUMNS.flatMap((column) => {
      const cell = { key: column.key, value: column.value(flow) ?? undefined, shown: formatCell(column, flow) };
      const shortKey = SHORT_KEYS[column.key];
      return shortKey ? [cell, { ...cell, key: shortKey }] : cell;
    }),
  ];
}

function toneOf({ causes }: Flow): Tone | undefined {
  return (["critical", "warning"] as const).find((tone) => causes.some(({ severity }) => severity === tone));
}

/** An item's index is that of its flow in `analysis.order`. */
export function flowTable(analysis: FlowAnalysis): TableModel<Flow> {
  const flows = Array.from(analysis.order.subarray(0, MAX_LISTED_FLOWS), (flow) => analysis.describe(flow));
  return new TableModel(flows, {
    cellsOf,
    toneOf,
    hidden: FLOW_COLUMNS.filter(({ key, title }) => title === undefined || key in SHORT_KEYS).map(({ key }) => key),
    filterCellsOf: ({ source, destination, source_qp, destination_qp }) => [
      { key: "qp", value: source_qp ?? undefined },
      { key: "qp", value: destination_qp ?? undefined },
      { key: "host", value: [source, destination] },
    ],
    jsonOf: (flow) => JSON.stringify(flow),
  });
}
