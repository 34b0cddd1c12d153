// What the Counters view shows of some ports: the series of its charts, their marks, and its table.
import { isTrouble, severityOf } from "../../../analysis/counters/meanings.ts";
import { formatCount } from "../../../base/units.ts";
import { type Direction, DIRECTIONS } from "../../../analysis/counters/types.ts";
import { printable } from "../../../base/text/escape.ts";
import { plural } from "../../../base/text/plural.ts";
import type { CounterKey } from "../model/history.ts";
import type { Tone } from "../table.ts";
import type { Mark, Range, Series } from "../widgets/time-chart.ts";
import { type Cell, TableModel } from "../worker/table-model.ts";
import type { CounterLog, Window } from "./log.ts";
import type { PortLog } from "./port-log.ts";
import { formatGrowth, formatRate } from "./units.ts";

const MAX_SERIES = 8;
/** A peak between two samples is worth a note if it is this many times the peak over a second. */
const BURST_FACTOR = 1.05;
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
  if (isBadNews(item)) return severityOf(item.log.facts.category);
  return item.isSaturated ? 100 : DIRECTIONS.includes(item.id as Direction) ? 200 : 300;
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
  const times = [...counters.values()].flatMap(({ resets }) => resets.map(({ time }) => time));
  return Array.from(Map.groupBy(times, (time) => Math.round(time / 100)).values(), (together) => (
    { kind: "reset", time: together[0], tone: "warning", text: `${label}: ${plural(together.length, "counter")} reset` }
  ));
}

export function counterCharts(ports: PortLog[]): CounterCharts {
  const all = counterItems(ports, [-Infinity, Infinity]), readTwice = all.filter(({ growth }) => growth !== undefined);
  function chart(drawn: CounterItem[], marked: CounterItem[], whenEmpty: string): ChartContents {
    const labelOf = ({ port, id, log }: CounterItem): string =>
      printable((ports.length > 1 ? `${port.label} ` : "") + (THROUGHPUT.get(id) ?? log.facts.name));
    const leftOut = drawn.length > MAX_SERIES ? `${drawn.length - MAX_SERIES} more are in the table` : "";
    return {
      series: drawn.slice(0, MAX_SERIES).map((item) => item.log.series(labelOf(item))),
      note: drawn.length > 0 ? leftOut : readTwice.length > 0 ? whenEmpty : "A rate needs two readings.",
      saturations: marked.flatMap(saturationMarks),
    };
  }
  const throughput = readTwice.filter(({ id }) => THROUGHPUT.has(id));
  if (throughput.length > MAX_SERIES) throughput.sort((a, b) => Number(b.growth! - a.growth!));
  const traffic = all.filter(({ log: { facts } }) => facts.category === "traffic" && !facts.supersededBy);
  const troubles = readTwice.filter(({ log }) => isTrouble(log.facts.category));
  const errors = troubles.filter(({ growth, log }) => growth || log.saturations.length > 0);
  return {
    throughput: chart(throughput, traffic, "No byte counter was read twice."),
    errors: chart(
      errors,
      errors,
      troubles.length > 0 ? "No error or congestion counter grew." : "No error counter was read twice.",
    ),
    resets: ports.flatMap(resetMarks),
  };
}

function notesOf({ log, growth, peak = Infinity, stepPeak = 0, isSaturated, wasReset, problems }: CounterItem): string {
  return [
    isSaturated && "saturated",
    wasReset && "reset",
    log.isGauge ? "level" : growth === undefined && problems.length === 0 && "not read twice in this time",
    stepPeak > peak * BURST_FACTOR && `${formatRate(stepPeak, log.facts.unit)} in one sample`,
    ...problems,
  ].filter(Boolean).join(", ");
}

function cellsOf(item: CounterItem): Cell[] {
  const { port, id, log, growth, isLowerBound, peak, stepPeak, value } = item;
  const { name, category, unit, meaning } = log.facts;
  const amount = growth !== undefined && formatGrowth(growth, unit);
  return [
    { key: "port", value: port.label },
    { key: "counter", value: name },
    { key: "growth", value: growth, shown: amount ? `${isLowerBound ? "≥ " : ""}${amount}` : undefined },
    { key: "at_least", value: growth === undefined ? undefined : isLowerBound },
    {
      key: "peak_rate",
      value: peak,
      shown: peak === undefined ? undefined : formatRate(peak, unit),
    },
    { key: "peak_sample_rate", value: stepPeak },
    { key: "last_value", value, shown: value === undefined ? undefined : formatCount(value) },
    { key: "note", value: notesOf(item) || undefined },
    { key: "group", value: id.includes("/") ? id.split("/")[0] : "total" },
    { key: "category", value: category },
    { key: "unit", value: unit },
    { key: "meaning", value: meaning },
  ];
}

function toneOf(item: CounterItem): Tone | undefined {
  return item.isSaturated ? "critical" : isBadNews(item) ? "warning" : item.growth === 0n ? "quiet" : undefined;
}

export interface CounterChoice {
  /** Undefined for all ports. */
  portId: number | undefined;
  range: Range;
  /** Without it, counters that are known to have stood still are left out. */
  withIdle: boolean;
  /** It is listed even if it stood still. */
  selected: CounterKey | undefined;
}

export function isCounter({ port, id }: CounterItem, key: CounterKey | undefined): boolean {
  return port.port.id === key?.portId && id === key.id;
}

export function counterTable(ports: PortLog[], { range, withIdle, selected }: CounterChoice): TableModel<CounterItem> {
  const items = counterItems(ports, range).filter((item) =>
    withIdle || item.growth !== 0n || item.isSaturated || item.problems.length > 0 || isCounter(item, selected)
  );
  return new TableModel(items, { cellsOf, toneOf, hidden: ["at_least", "peak_sample_rate", "unit", "category"] });
}
