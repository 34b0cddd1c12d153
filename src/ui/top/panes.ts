// The four panes of `top`, each as a heading and rows.
import { type Growth, isLowerBound } from "../../analysis/sampling/growth.ts";
import { isTrouble, severityOf } from "../../analysis/counters/meanings.ts";
import { type TrackedCounter, utilisation } from "../../analysis/counters/tracker.ts";
import type { DeviceSample } from "../../analysis/counters/types.ts";
import { isActive } from "../../analysis/sampling/changes.ts";
import { describeTimeShare } from "../counters/phrases.ts";
import { bytesCell, countCell, ownerCell, peersCell, statesCell } from "../processes/cells.ts";
import { compareGrowth, type Count, type GrownUsage } from "../../analysis/processes/growth.ts";
import type { WatchedUsage } from "../../analysis/processes/watch.ts";
import { describeWorkload } from "../../analysis/processes/workload.ts";
import { portName } from "../../base/text/port-name.ts";
import { formatBitRate, formatCount, formatPercent, formatPerSecond, formatSpeed } from "../../base/units.ts";
import type { LoggedEvent } from "./events.ts";
import { bar, type Column, grid } from "./grid.ts";
import { type Line, type Span, span } from "./line.ts";
import { type GrowingCounter, HISTORY_LENGTH, isError, type WatchedPort } from "./monitor.ts";
import { sparkline } from "./sparkline.ts";

export interface PaneContent {
  /** How many lines it needs to show everything, with its heading. */
  height: number;
  lines(width: number, height: number): Line[];
}

const UNKNOWN = span("-", "faint");
const BUSY = 0.9;

function message(heading: string, text: string): PaneContent {
  return { height: 2, lines: (width, height) => [bar(heading, width), [span(text, "faint")]].slice(0, height) };
}

/** Where rows are left out, the last line says so. `keep` is the index of a row to keep in sight. */
function table<Row>(columns: readonly Column<Row>[], rows: readonly Row[], keep: number = 0): PaneContent {
  return {
    height: rows.length + 1,
    lines(width, height) {
      if (rows.length < height) return grid(columns, rows, rows, width);
      const room = height > 2 ? height - 2 : 1;
      const first = Math.min(keep - keep % room, rows.length - room);
      const rest = `  ${first + 1}-${first + room} of ${formatCount(rows.length)}`;
      return [...grid(columns, rows, rows.slice(first, first + room), width), [span(rest, "faint")]].slice(0, height);
    },
  };
}

function whyNoRate(growth: Growth): Span {
  if (growth.reason) return span("implausible", "warning");
  return isLowerBound(growth) ? span(growth.status, "warning") : UNKNOWN;
}

function throughputColumns(name: string, direction: "transmit_bytes" | "receive_bytes"): Column<WatchedPort>[] {
  const rate = ({ traffic: { [direction]: { last } } }: WatchedPort): Span => {
    if (last.rate !== undefined) return span(formatBitRate(last.rate), last.rate === 0 ? "faint" : undefined);
    return whyNoRate(last);
  };
  const share = (port: WatchedPort): Span => {
    const used = utilisation(port, port.traffic[direction].last);
    return used === undefined
      ? UNKNOWN
      : span(formatPercent(used), used >= BUSY ? "warning" : used ? undefined : "faint");
  };
  return [
    { heading: name, align: "right", least: 9, cell: rate },
    { heading: "%", align: "right", least: 5, cell: share, optional: 1 },
  ];
}

function stateCell(port: WatchedPort): Span {
  if (!port.present) return span("UNREAD", "warning");
  return port.state === undefined ? UNKNOWN : span(port.state, isActive(port) ? "good" : "bad");
}

function errorsCell({ errors, growing }: WatchedPort): Span {
  if (errors === undefined) return UNKNOWN;
  const isRecent = growing.some(({ counter }) => isError(counter));
  return span(errors < 1e5 ? String(errors) : formatPerSecond(errors).slice(0, -2), isRecent ? "bad" : "faint");
}

export function portsPane(
  ports: readonly WatchedPort[],
  selected: WatchedPort | undefined,
  marks: string,
  whyNone: string,
): PaneContent {
  if (ports.length === 0) return message("PORTS", whyNone);
  const name = (port: WatchedPort): Span =>
    port === selected ? span(`>${portName(port)}`, "title") : span(`${selected ? " " : ""}${portName(port)}`);
  const speed = (port: WatchedPort): Span => port.speed && isActive(port) ? span(formatSpeed(port.speed)) : UNKNOWN;
  const graph = ({ history }: WatchedPort, width: number): Span => span(sparkline(history, width, marks), "graph");
  const netdev: Column<WatchedPort> = { heading: "NETDEV", cell: (port) => span(port.netdev ?? ""), optional: 4 };
  const columns: Column<WatchedPort>[] = [
    { heading: selected ? " PORT" : "PORT", cell: name, shrinksTo: 13 },
    ...ports.some((port) => port.netdev) ? [netdev] : [],
    { heading: "STATE", least: 6, cell: stateCell },
    { heading: "SPEED", align: "right", cell: speed, optional: 2 },
    ...throughputColumns("TX", "transmit_bytes"),
    ...throughputColumns("RX", "receive_bytes"),
    { heading: "ERR", align: "right", cell: errorsCell },
    {
      heading: "TX+RX",
      least: selected ? 6 : 12,
      growsTo: selected ? HISTORY_LENGTH : undefined,
      cell: graph,
      optional: 3,
    },
  ];
  return table(columns, ports, Math.max(0, ports.indexOf(selected!)));
}

type CounterRow = GrowingCounter & { port: WatchedPort };

function amountCell(growth: Growth): string {
  return `${isLowerBound(growth) ? ">=" : "+"}${formatCount(growth.amount)}`;
}

function rateCell({ last, unit }: TrackedCounter): Span {
  const format = unit === "microseconds" ? describeTimeShare : formatPerSecond;
  if (last.rate !== undefined) return span(format(last.rate), last.rate === 0 ? "faint" : undefined);
  return whyNoRate(last);
}

/** The errors of all `ports`, then whatever else grows on those that `showsAll` picks. */
export function countersPane(ports: readonly WatchedPort[], showsAll: (port: WatchedPort) => boolean): PaneContent {
  const rows = ports.flatMap((port) =>
    port.growing.filter(({ counter }) => isTrouble(counter.category) || showsAll(port)).map((row) => ({ ...row, port }))
  ).sort((a, b) => severityOf(a.counter.category) - severityOf(b.counter.category) || b.rose - a.rose);
  if (rows.length === 0) return message("GROWING COUNTERS", "None.");
  const name = ({ counter }: CounterRow): Span =>
    span(counter.name, isError(counter) ? "bad" : isTrouble(counter.category) ? "warning" : undefined);
  return table<CounterRow>([
    { heading: "GROWING COUNTERS", cell: name, shrinksTo: 32 },
    { heading: "PORT", cell: ({ port }) => span(portName(port)), shrinksTo: 12 },
    { heading: "RATE", align: "right", least: 7, cell: ({ counter }) => rateCell(counter) },
    { heading: "SO FAR", align: "right", cell: ({ counter }) => span(amountCell(counter.total)), optional: 1 },
    {
      heading: "MEANING",
      cell: ({ counter }) =>
        span(counter.last.reason ? `No rate: ${counter.last.reason}` : counter.meaning ?? "", "faint"),
      shrinksTo: 16,
      optional: 2,
    },
  ], rows);
}

function countColumn(heading: string, count: Count, optional?: number): Column<GrownUsage> {
  const cell = (usage: GrownUsage): Span =>
    span(countCell(usage, count), usage.growth?.rising.includes(count) ? "bad" : undefined);
  return { heading, align: "right", cell, optional };
}

export function processesPane(device: DeviceSample | undefined, usage: WatchedUsage | undefined): PaneContent {
  const heading = device ? `PROCESSES ON ${device.name}` : "PROCESSES";
  if (!device) return message(heading, "No device is selected.");
  if (device.errors.length > 0 && !usage?.owners.length) return message(heading, device.errors[0]);
  if (!device.netlink) return message(heading, "Unknown: netlink does not show this device.");
  if (!usage) return message(heading, "Reading...");
  if (usage.owners.length === 0) return message(heading, usage.failures.qp?.message ?? "None.");
  const name = (owner: GrownUsage): Span =>
    owner.growth?.rising.length
      ? span(`${ownerCell(owner)} (leak?)`, "bad")
      : span(ownerCell(owner), owner.owner === "kernel" ? "faint" : undefined);
  const states = (owner: GrownUsage): Span => span(statesCell(owner), owner.qp_states?.ERR ? "bad" : undefined);
  const columns: Column<GrownUsage>[] = [
    { heading: span(heading).text, cell: name, shrinksTo: 24 },
    { heading: "PID", align: "right", cell: ({ pid }) => span(String(pid ?? "-")) },
    countColumn("QP", "qps"),
    { heading: "STATES", cell: states, shrinksTo: 14, optional: 1 },
    countColumn("CQ", "cqs", 5),
    countColumn("MR", "mrs", 2),
    { heading: "REGISTERED", align: "right", cell: (owner) => span(bytesCell(owner)), optional: 4 },
    { heading: "WORKLOAD", cell: ({ workload }) => span(describeWorkload(workload)), shrinksTo: 14, optional: 3 },
    { heading: "PEERS", cell: (owner) => span(peersCell(owner)), shrinksTo: 18, optional: 6 },
  ];
  const filled = columns.filter((column, i) => i === 0 || usage.owners.some((owner) => column.cell(owner, 0).text));
  return table(filled, usage.owners.toSorted(compareGrowth));
}

/** The time of day where the user is. */
export function clockTime(time: number): string {
  return new Date(time).toTimeString().slice(0, 8);
}

export function eventsPane(events: readonly LoggedEvent[]): PaneContent {
  if (events.length === 0) return message("EVENTS", "None.");
  return table<LoggedEvent>([
    { heading: "EVENTS", cell: ({ time }) => span(clockTime(time), "faint") },
    { heading: "", cell: ({ subject }) => span(subject), shrinksTo: 16 },
    { heading: "", cell: ({ text, isBad }) => span(text, isBad ? "bad" : undefined), shrinksTo: 16 },
  ], events.toReversed());
}
