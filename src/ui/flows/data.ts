// The output of `flows` for programs. It comes in pieces, since a million flows would not fit one string.
import type { FlowReport } from "../../analysis/flows/types.ts";
import { csvLine } from "../../base/text/csv.ts";
import { FLOW_COLUMNS } from "./columns.ts";

const EVENT_KEYS = ["frame", "time", "event", "psn", "packets", "summary"] as const;
const END_KEYS = ["source", "source_qp", "destination", "destination_qp"] as const;

/** One object. `JSON.stringify` serves, since a report has no `bigint` and no text from outside. */
export function* flowsToJson({ flows, damage: _damage, ...rest }: FlowReport, indent: number): Generator<string> {
  const [opening, closing] = JSON.stringify({ ...rest, flows: [] }, null, indent).split(/(?<="flows": ?\[)/);
  const margin = indent === 0 ? "" : `\n${" ".repeat(2 * indent)}`;
  let separator = "";
  yield opening;
  for (const flow of flows) {
    const json = JSON.stringify(flow, null, indent);
    yield separator + margin + (indent === 0 ? json : json.replaceAll("\n", margin));
    separator = ",";
  }
  yield `${separator && margin.slice(0, margin.length - indent)}${closing}\n`;
}

/** A row for each flow. */
export function* flowsToCsv({ flows }: FlowReport): Generator<string> {
  yield csvLine(FLOW_COLUMNS.map(({ key }) => key));
  for (const flow of flows) yield csvLine(FLOW_COLUMNS.map(({ value }) => value(flow)));
}

/** A row for each event of each flow's story. */
export function* storiesToCsv({ flows }: FlowReport): Generator<string> {
  yield csvLine([...END_KEYS, ...EVENT_KEYS]);
  for (const flow of flows) {
    const ends = END_KEYS.map((key) => flow[key]);
    for (const event of flow.events ?? []) yield csvLine([...ends, ...EVENT_KEYS.map((key) => event[key])]);
  }
}
