// The tables of a fabric's links and nodes.
import type { FabricLinkEnd, FabricLinkReport, FabricNodeReport } from "../../../analysis/fabric/report.ts";
import { compareSeverity, type Severity } from "../../../analysis/verdict/finding.ts";
import { PERFQUERY_FIELDS } from "../../../protocol/schema/counters/standard.ts";
import { endName, errorTotal, formatErrors } from "../../fabric/lists.ts";
import type { Tone } from "../table.ts";
import { type Cell, TableModel } from "../worker/table-model.ts";
import { troubleOf } from "./plan.ts";

const SIDES = ["from", "to"] as const;
const DETAILS: readonly string[] = ["name", "guid", "port", ...Object.keys(PERFQUERY_FIELDS)];
const DETAIL_KEYS: readonly string[][] = SIDES.map((side) => DETAILS.map((name) => `${side}_${name}`));

function toneOf(item: { severity?: Severity }): Tone | undefined {
  const trouble = troubleOf(item);
  return trouble === "unknown" ? "quiet" : trouble;
}

/** What has a finding comes first, the worst at the top. */
function worstFirst<Item extends { severity?: Severity }>(items: readonly Item[]): Item[] {
  const found = items.filter(({ severity }) => severity).sort((a, b) => compareSeverity(a.severity!, b.severity!));
  return [...found, ...items.filter(({ severity }) => !severity)];
}

function errorsCell(key: string, end: FabricLinkEnd): Cell {
  const value = errorTotal(end) ?? undefined;
  return { key, value, shown: value ? formatErrors(end) : undefined };
}

function detailCells({ name, guid, port, counters }: FabricLinkEnd, side: number): Cell[] {
  const own = [name, guid, port];
  return DETAIL_KEYS[side].map((key, i) => ({ key, value: own[i] ?? counters?.[DETAILS[i]] }));
}

function linkCells({ ends, width, speed, state, severity, problems }: FabricLinkReport): Cell[] {
  return [
    ...SIDES.map((key, i) => ({ key, value: endName(ends[i]) })),
    { key: "width", value: width ?? undefined },
    { key: "speed", value: speed ?? undefined },
    { key: "state", value: state ?? undefined },
    ...SIDES.map((side, i) => errorsCell(`${side}_errors`, ends[i])),
    ...SIDES.map((side, i) => ({ key: `${side}_lid`, value: ends[i].lid ?? undefined })),
    { key: "severity", value: severity },
    { key: "problems", value: problems.length > 0 ? problems : undefined },
    ...ends.flatMap(detailCells),
  ];
}

export function linkTable(links: readonly FabricLinkReport[]): TableModel<FabricLinkReport> {
  return new TableModel<FabricLinkReport>(worstFirst(links), {
    cellsOf: linkCells,
    toneOf,
    hidden: DETAIL_KEYS.flat(),
  });
}

const NODE_KEYS = ["name", "type", "tier", "guid", "lid", "links", "ports", "severity", "description"] as const;

export function nodeTable(nodes: readonly FabricNodeReport[]): TableModel<FabricNodeReport> {
  const cellsOf = (node: FabricNodeReport): Cell[] => NODE_KEYS.map((key) => ({ key, value: node[key] ?? undefined }));
  return new TableModel<FabricNodeReport>(worstFirst(nodes), { cellsOf, toneOf, hidden: ["description"] });
}
