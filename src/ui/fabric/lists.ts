// `fabric --links` and `fabric --nodes`, as tables and as CSV.
import { ERROR_COUNTERS } from "../../analysis/fabric/error-counters.ts";
import type { FabricLinkEnd, FabricLinkReport, FabricNodeReport } from "../../analysis/fabric/report.ts";
import { type CsvCell, csvLine } from "../../base/text/csv.ts";
import { formatTable } from "../../base/text/table.ts";
import { formatCount } from "../../base/units.ts";
import { PERFQUERY_FIELDS } from "../../protocol/schema/counters/standard.ts";

const COUNTER_NAMES: readonly string[] = Object.keys(PERFQUERY_FIELDS);
const UNKNOWN = "-";

/** The sum of one end's error counters, or null if they were not read. */
export function errorTotal({ counters }: FabricLinkEnd): bigint | null {
  if (counters?.SymbolErrorCounter === undefined) return null;
  return ERROR_COUNTERS.reduce((sum, name) => sum + (counters[name] ?? 0n), 0n);
}

/** `12`, or `65,535+` where a full counter hides more. */
export function formatErrors(end: FabricLinkEnd): string {
  const total = errorTotal(end);
  if (total === null) return UNKNOWN;
  return formatCount(total) + (end.saturated.some((name) => ERROR_COUNTERS.includes(name)) ? "+" : "");
}

export function endName({ name, port }: FabricLinkEnd): string {
  return `${name}/${port}`;
}

export function formatLinks(links: Iterable<FabricLinkReport>): string {
  const rows = [["FROM", "LID", "ERRORS", "", "TO", "LID", "ERRORS", "WIDTH", "SPEED", "STATE", "FINDINGS"]];
  const endCells = (end: FabricLinkEnd): string[] => [endName(end), String(end.lid ?? UNKNOWN), formatErrors(end)];
  for (const { ends, width, speed, state, problems } of links) {
    const facts = [width, speed, state].map((text) => text ?? UNKNOWN);
    rows.push([...endCells(ends[0]), "↔", ...endCells(ends[1]), ...facts, problems.join(",")]);
  }
  return formatTable(rows, "lrrllrr");
}

export function linksCsv(links: Iterable<FabricLinkReport>): string {
  const sides = ["a", "b"];
  const header = [
    ...sides.flatMap((side) => ["name", "guid", "port", "lid"].map((key) => `${side}_${key}`)),
    ...["width", "speed", "gbps", "state", "severity", "problems"],
    ...sides.flatMap((side) => ["saturated", ...COUNTER_NAMES].map((key) => `${side}_${key}`)),
  ];
  const lines = [csvLine(header)];
  for (const { ends, width, speed, gbps, state, severity, problems } of links) {
    const cells: CsvCell[] = [
      ...ends.flatMap(({ name, guid, port, lid }) => [name, guid, port, lid]),
      ...[width, speed, gbps, state, severity, problems.join(" ")],
      ...ends.flatMap((
        { counters, saturated },
      ) => [saturated.join(" "), ...COUNTER_NAMES.map((name) => counters?.[name])]),
    ];
    lines.push(csvLine(cells));
  }
  return lines.join("");
}

export function formatNodes(nodes: readonly FabricNodeReport[]): string {
  const rows = nodes.map(({ name, type, tier, guid, lid, links, ports, severity }) => [
    name,
    type,
    type === "switch" ? String(tier) : "",
    guid,
    String(lid ?? UNKNOWN),
    `${links}/${ports}`,
    severity ?? "",
  ]);
  return formatTable([["NAME", "TYPE", "TIER", "GUID", "LID", "LINKS", "FINDINGS"], ...rows], "llrlrr");
}

const NODE_COLUMNS: readonly (keyof FabricNodeReport)[] = [
  "name",
  "guid",
  "type",
  "tier",
  "lid",
  "ports",
  "links",
  "vendor_id",
  "device_id",
  "description",
  "severity",
];

export function nodesCsv(nodes: readonly FabricNodeReport[]): string {
  return csvLine(NODE_COLUMNS) + nodes.map((node) => csvLine(NODE_COLUMNS.map((key) => node[key]))).join("");
}
