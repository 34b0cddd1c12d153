// What the Counters view shows of some ports: the series of its charts, their marks, and its table.
import { isTrouble, severityOf } from "../../counters/meanings.ts";
import { formatBitRate, formatBytes, formatCount, formatPerSecond } from "../../text/units.ts";
import { plural } from "../../text/plural.ts";
import type { Tone } from "../table.ts";
import type { Mark, Range, Series } from "../widgets/time-chart.ts";
import { type Cell, TableModel } from "../worker/table-model.ts";
import type { CounterLog, Window } from "./log.ts";
import type { PortLog } from "./port-log.ts";

const MOST_SERIES = 8;

export interface CounterItem extends Window {
  port: PortLog;
  id: string;
  log: CounterLog;
}

export interface ChartContents {
  series: Series[];
  note: string;
}

export interface CounterCharts {
  throughput: ChartContents;
  errors: ChartContents;
  marks: Mark[];
}

function isBadNews({ log, growth }: CounterItem): boolean {
  return isTrouble(log.facts.category) && !!growth;
}

/** What needs attention first: errors that grew, by severity; then what has stopped; then the rest as it came. */
function rank(item: CounterItem): number {
  return isBadNews(item) ? severityOf(item.log.facts.category) : item.log.facts.saturated ? 100 : 101;
}

export function counterItems(ports: PortLog[], range: Range): CounterItem[] {
  return ports.flatMap((port) => Array.from(port.counters, ([id, log]) => ({ port, id, log, ...log.window(range) })))
    .sort((a, b) => rank(a) - rank(b));
}

function chart(items: CounterItem[], labelOf: (item: CounterItem) => string, whenEmpty: string): ChartContents {
  const leftOut = items.length - MOST_SERIES;
  return {
    series: items.slice(0, MOST_SERIES).map((item) => item.log.series(labelOf(item))),
    note: items.length === 0 ? whenEmpty : leftOut > 0 ? `and ${leftOut} more in the table` : "",
  };
}

function marksOf({ label, counters }: PortLog): Mark[] {
  const logs = [...counters.values()];
  const resets = Map.groupBy(logs.flatMap(({ resets }) => resets), (time) => Math.round(time / 100));
  return [
    ...Array.from(resets.values(), (times): Mark => (
      { kind: "reset", time: times[0], tone: "warning", text: `${label}: ${plural(times.length, "counter")} reset` }
    )),
    ...logs.flatMap(({ saturations, facts: { name } }) =>
      saturations.map(([time, end]): Mark => (
        { kind: "saturated", time, end, tone: "critical", text: `${label}: ${name} is saturated and counts no further` }
      ))
    ),
  ];
}

export function counterCharts(ports: PortLog[], whole: Range): CounterCharts {
  const items = counterItems(ports, whole).filter(({ growth }) => growth !== undefined);
  const prefix = ({ port }: CounterItem): string => ports.length > 1 ? `${port.label} ` : "";
  const traffic = items.filter(({ id }) => id === "transmit_bytes" || id === "receive_bytes");
  if (traffic.length > MOST_SERIES) traffic.sort((a, b) => Number(b.growth! - a.growth!));
  const unread = items.length === 0 && "A rate needs two readings, and this capture has no more than one.";
  return {
    throughput: chart(
      traffic,
      (item) => prefix(item) + (item.id === "transmit_bytes" ? "sent" : "received"),
      unread || "No byte counter was read twice.",
    ),
    // Ticks of waiting run to millions, and would flatten the errors beside them.
    errors: chart(
      items.filter((item) => isBadNews(item) && item.log.facts.unit !== "ticks"),
      (item) => prefix(item) + item.log.facts.name,
      unread || "No error counter grew.",
    ),
    marks: ports.flatMap(marksOf),
  };
}

function cellsOf({ port, id, log, growth, isLowerBound, peak }: CounterItem, [start, end]: Range): Cell[] {
  const { name, category, unit, meaning, value, error, saturated } = log.facts, isBytes = unit === "bytes";
  const wasReset = log.resets.some((time) => time >= start && time <= end);
  const notes = [saturated && "saturated", wasReset && "reset", log.isGauge && "level", value === undefined && error];
  const amount = growth !== undefined && (isBytes ? formatBytes : formatCount)(growth);
  return [
    { key: "port", value: port.label },
    { key: "counter", value: name },
    { key: "growth", value: growth, shown: amount ? `${isLowerBound ? "≥ " : ""}${amount}` : undefined },
    { key: "at_least", value: growth === undefined ? undefined : isLowerBound },
    {
      key: "peak_rate",
      value: peak,
      shown: peak === undefined ? undefined : (isBytes ? formatBitRate : formatPerSecond)(peak),
    },
    { key: "last_value", value, shown: value === undefined ? undefined : formatCount(value) },
    { key: "note", value: notes.filter(Boolean).join(", ") || undefined },
    { key: "group", value: id.includes("/") ? id.split("/")[0] : "total" },
    { key: "category", value: category },
    { key: "unit", value: unit },
    { key: "meaning", value: meaning },
  ];
}

function toneOf(item: CounterItem): Tone | undefined {
  return item.log.facts.saturated ? "critical" : isBadNews(item) ? "warning" : item.growth === 0n ? "quiet" : undefined;
}

/** Without `withIdle`, counters that are known to have stood still are left out. */
export function counterTable(ports: PortLog[], range: Range, withIdle: boolean): TableModel<CounterItem> {
  const items = counterItems(ports, range).filter(({ growth, log }) =>
    withIdle || growth !== 0n || log.facts.saturated
  );
  return new TableModel(items, {
    cellsOf: (item) => cellsOf(item, range),
    toneOf,
    hidden: ["at_least", "unit", "category"],
  });
}
