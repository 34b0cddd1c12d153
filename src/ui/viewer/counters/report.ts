// What the Counters view shows of some ports: the series of its charts, their marks, and its table.
import { isTrouble, severityOf } from "../../../analysis/counters/meanings.ts";
import { formatBitRate, formatBytes, formatCount, formatPerSecond } from "../../../base/units.ts";
import { type Direction, DIRECTIONS } from "../../../analysis/counters/types.ts";
import { printable } from "../../../base/text/escape.ts";
import { plural } from "../../../base/text/plural.ts";
import type { Tone } from "../table.ts";
import type { Mark, Range, Series } from "../widgets/time-chart.ts";
import { type Cell, TableModel } from "../worker/table-model.ts";
import type { CounterLog, Window } from "./log.ts";
import type { PortLog } from "./port-log.ts";

const MOST_SERIES = 8;
const TIME_UNITS: readonly string[] = ["ticks", "microseconds"];
const THROUGHPUT = new Map([["transmit_bytes", "sent"], ["receive_bytes", "received"]]);

export interface CounterItem extends Window {
  port: PortLog;
  id: string;
  log: CounterLog;
}

export interface ChartContents {
  series: Series[];
  note: string;
  saturations: Mark[];
}

export interface CounterCharts {
  throughput: ChartContents;
  errors: ChartContents;
  resets: Mark[];
}

function isBadNews({ log, growth }: CounterItem): boolean {
  return isTrouble(log.facts.category) && !!growth;
}

/** Errors that grew, by severity; then what has stopped; then the standard totals; then the rest as it came. */
function rank(item: CounterItem): number {
  const { category, saturated } = item.log.facts;
  if (isBadNews(item)) return severityOf(category);
  return saturated ? 100 : DIRECTIONS.includes(item.id as Direction) ? 200 : 300;
}

function counterItems(ports: PortLog[], range: Range): CounterItem[] {
  const totalsFirst = ({ counters }: PortLog): string[] =>
    [...new Set([...DIRECTIONS, ...counters.keys()])].filter((id) => counters.has(id));
  return ports.flatMap((port) =>
    totalsFirst(port).map((id) => {
      const log = port.counters.get(id)!;
      return { port, id, log, ...log.window(range) };
    })
  )
    .sort((a, b) => rank(a) - rank(b));
}

export function saturationMarks({ port, log }: CounterItem): Mark[] {
  const text = `${port.label}: ${log.facts.name} is saturated and counts no further`;
  return log.saturations.map(([time, end]) => ({ kind: "saturated", time, end, tone: "critical", text }));
}

/** One for the counters that were reset together. */
function resetMarks({ label, counters }: PortLog): Mark[] {
  const times = [...counters.values()].flatMap(({ resets }) => resets);
  return Array.from(Map.groupBy(times, (time) => Math.round(time / 100)).values(), (together) => (
    { kind: "reset", time: together[0], tone: "warning", text: `${label}: ${plural(together.length, "counter")} reset` }
  ));
}

export function counterCharts(ports: PortLog[], whole: Range): CounterCharts {
  const all = counterItems(ports, whole), readTwice = all.filter(({ growth }) => growth !== undefined);
  function chart(drawn: CounterItem[], marked: CounterItem[], whenEmpty: string): ChartContents {
    const labelOf = ({ port, id, log }: CounterItem): string =>
      printable((ports.length > 1 ? `${port.label} ` : "") + (THROUGHPUT.get(id) ?? log.facts.name));
    const leftOut = drawn.length > MOST_SERIES ? `and ${drawn.length - MOST_SERIES} more in the table` : "";
    return {
      series: drawn.slice(0, MOST_SERIES).map((item) => item.log.series(labelOf(item))),
      note: drawn.length > 0 ? leftOut : readTwice.length > 0 ? whenEmpty : "A rate needs two readings.",
      saturations: marked.flatMap(saturationMarks),
    };
  }
  const throughput = readTwice.filter(({ id }) => THROUGHPUT.has(id));
  if (throughput.length > MOST_SERIES) throughput.sort((a, b) => Number(b.growth! - a.growth!));
  const traffic = all.filter(({ log: { facts } }) => facts.category === "traffic" && !facts.supersededBy);
  // Ticks and microseconds of waiting run to millions, and would flatten the errors beside them.
  const troubles = readTwice.filter(({ log: { facts } }) =>
    isTrouble(facts.category) && !TIME_UNITS.includes(facts.unit)
  );
  const errors = troubles.filter(({ growth, log }) => growth || log.saturations.length > 0);
  return {
    throughput: chart(throughput, traffic, "No byte counter was read twice."),
    errors: chart(errors, errors, "No error counter grew."),
    resets: ports.flatMap(resetMarks),
  };
}

function cellsOf({ port, id, log, growth, isLowerBound, peak }: CounterItem, [start, end]: Range): Cell[] {
  const { name, category, unit, meaning, value, error, saturated, total } = log.facts;
  const isBytes = unit === "bytes";
  const wasReset = log.resets.some((time) => time >= start && time <= end);
  const notes = [
    saturated && "saturated",
    wasReset && "reset",
    log.isGauge && "level",
    value === undefined && error,
    total.reason,
  ];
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
