// A report for people.
import { printable } from "../../base/text/escape.ts";
import { plural } from "../../base/text/plural.ts";
import { portName } from "../../base/text/port-name.ts";
import { formatTable } from "../../base/text/table.ts";
import { formatTime } from "../../base/time.ts";
import { formatBytes, formatCount, formatPercent } from "../../base/units.ts";
import { type Growth, isExact } from "../../analysis/sampling/growth.ts";
import { isTrouble, severityOf } from "../../analysis/counters/meanings.ts";
import type { PagingRegion } from "../../analysis/counters/paging.ts";
import { type TrackedCounter, type TrackedPort, utilisation } from "../../analysis/counters/tracker.ts";
import * as words from "./phrases.ts";
import { growthIn, type Report } from "../../analysis/counters/report.ts";

export interface TextOptions {
  /** Which counters get a row, besides the saturated and unreadable: those that `grew`, those `in use` too, or `all`. */
  show: "grew" | "in use" | "all";
  explain: boolean;
}

const SIDES = [["transmit", "transmitted"], ["receive", "received"]] as const;

function isShown(counter: TrackedCounter, growth: Growth | undefined, { show }: TextOptions): boolean {
  if (show === "all") return true;
  // Another port on the same adapter shows it.
  if (counter.netdev && counter.supersededBy) return false;
  if (growth?.amount || growth?.reason) return true;
  if (show === "in use") return counter.value !== 0n;
  return counter.supersededBy === undefined && (counter.saturated || counter.value === undefined);
}

/** The most serious first, and of those what grew. */
function shownCounters(report: Report, port: TrackedPort, options: TextOptions): TrackedCounter[] {
  const idle = (counter: TrackedCounter): number => Number(!growthIn(report, counter)?.amount);
  return port.counters.filter((counter) => isShown(counter, growthIn(report, counter), options))
    .sort((a, b) => idle(a) - idle(b) || severityOf(a.category) - severityOf(b.category));
}

function noteOn(counter: TrackedCounter, growth: Growth | undefined, port: TrackedPort, withMeaning: boolean): string {
  const twin = counter.supersededBy === undefined
    ? undefined
    : port.counters.find(({ id }) => id === counter.supersededBy);
  return [
    counter.error,
    growth?.reason ? `No rate: ${growth.reason}` : counter.rejected && `In doubt: ${counter.rejected}`,
    counter.saturated && `Saturated at ${counter.bits} bits`,
    counter.saturated && twin && !twin.saturated && `its wider twin reads ${words.describeValue(twin)}`,
    withMeaning && (counter.meaning ?? "Not a counter that rdmamon knows"),
  ].filter(Boolean).join("; ");
}

function counterRow(report: Report, port: TrackedPort, counter: TrackedCounter, { explain }: TextOptions): string[] {
  const growth = growthIn(report, counter);
  const isNews = Boolean(growth?.amount) && isTrouble(counter.category);
  return [
    counter.name,
    counter.group,
    words.describeValue(counter),
    ...growth ? [words.describeAmount(growth), words.describeRate(growth, counter.unit)] : [],
    ...explain ? [words.describeShape(counter)] : [],
    noteOn(counter, growth, port, explain || (isNews && !counter.saturated)),
  ];
}

function counterTable(report: Report, port: TrackedPort, options: TextOptions): string {
  const rows = shownCounters(report, port, options).map((counter) => counterRow(report, port, counter, options));
  if (rows.length === 0) return "";
  const header = ["COUNTER", "GROUP", "TOTAL", ...report.span ? ["GROWTH", "RATE"] : []];
  return formatTable([header, ...rows], report.span ? "llrrr" : "llr", "  ");
}

function rateCells(report: Report, port: TrackedPort, side: "transmit" | "receive"): string[] {
  const bytes = growthIn(report, port.traffic[`${side}_bytes`])!;
  const share = utilisation(port, bytes);
  const packets = growthIn(report, port.traffic[`${side}_packets`])!;
  const used = share === undefined ? "" : formatPercent(share);
  return [words.describeRate(bytes, "bytes"), used, words.describeRate(packets, "packets")];
}

function trafficRow(report: Report, port: TrackedPort, [side, label]: typeof SIDES[number]): string[] {
  const bytes = port.traffic[`${side}_bytes`];
  const packets = port.traffic[`${side}_packets`];
  if (!report.span) {
    const count = packets.value === undefined ? "packets unknown" : plural(packets.value, "packet");
    return [label, bytes.value === undefined ? "bytes unknown" : formatBytes(bytes.value), count];
  }
  const [rate, used] = rateCells(report, port, side);
  const amount = words.describeAmount(growthIn(report, bytes)!, formatBytes);
  const count = words.describeAmount(growthIn(report, packets)!, (amount) => plural(amount, "packet"));
  return [label, amount, count, rate === amount ? "" : rate, used && `${used} of the link`];
}

/** Says so if the port was measured for clearly less than the whole window. */
function shortfall({ span }: Report, { counters }: TrackedPort): string[] {
  const seconds = counters.reduce((most, { total }) => Math.max(most, total.seconds), 0);
  return span && seconds > 0 && seconds < 0.9 * span.seconds ? [`(measured for ${seconds.toFixed(1)} s)`] : [];
}

/** Whether the port counts errors, and it is certain that none grew. */
function isClean(report: Report, { counters }: TrackedPort): boolean {
  const errors = counters.filter(({ category, kind }) => isTrouble(category) && kind !== "gauge");
  return errors.length > 0 && errors.every((counter) => {
    const growth = growthIn(report, counter);
    return growth?.amount === 0n && (isExact(growth) || counter.supersededBy !== undefined);
  });
}

function portSection(report: Report, port: TrackedPort, options: TextOptions): string {
  const about = port.port === null ? ["the whole device"] : port.present ? words.describeLink(port) : ["gone"];
  const heading = `${printable([portName(port), ...about, ...shortfall(report, port)].join("  "))}\n`;
  if (port.counters.length === 0) return `${heading}  no counters\n`;
  const traffic = port.port === null ? [] : SIDES.map((side) => trafficRow(report, port, side));
  const verdict = isClean(report, port) ? "  No known error or congestion counter grew.\n" : "";
  return heading + formatTable(traffic, "lrrr", "  ") + verdict + counterTable(report, port, options);
}

function regionSection(regions: readonly PagingRegion[]): string {
  const count = (value: bigint | undefined): string => value === undefined ? "-" : formatCount(value);
  const rows = regions.map((region) => [
    region.device,
    String(region.mrn ?? "-"),
    count(region.faults),
    region.pages_per_fault?.toFixed(1) ?? "-",
    count(region.invalidations),
    region.pages_per_invalidation?.toFixed(1) ?? "-",
    count(region.prefetched_pages),
  ]);
  const header = ["DEVICE", "MR", "FAULTS", "PAGES/FAULT", "INVALIDATIONS", "PAGES/INVALIDATION", "PREFETCHED"];
  return `On-demand paging\n${formatTable([header, ...rows], "lrrrrrr", "  ")}`;
}

/** The worst that grew on a port, so that ports in trouble come first. */
function worstGrowth(report: Report, { counters }: TrackedPort): number {
  const grown = counters.filter((counter) => isTrouble(counter.category) && growthIn(report, counter)?.amount);
  return grown.reduce((worst, { category }) => Math.min(worst, severityOf(category)), severityOf("traffic"));
}

/** Totals, or the growth over a window. */
export function reportAsText(report: Report, options: TextOptions): string {
  const ports = report.ports.toSorted((a, b) => worstGrowth(report, a) - worstGrowth(report, b));
  const hidesZeros = !report.span && options.show !== "all" &&
    ports.some(({ counters }) => counters.some(({ value }) => value === 0n));
  return [
    ...report.span ? [`Growth in the ${report.span.seconds.toFixed(1)} s up to ${formatTime(report.time)}\n`] : [],
    ...ports.map((port) => portSection(report, port, options)),
    ...report.regions.length > 0 ? [regionSection(report.regions)] : [],
    ...hidesZeros ? ["Counters at zero are left out; --all shows them.\n"] : [],
  ].join("\n");
}

/** One step of a series: a line for each port, then what else grew. */
export function stepAsText(report: Report, options: TextOptions): string {
  const links = report.ports.filter(({ port }) => port !== null).map((port) => [
    portName(port),
    port.present ? port.state ?? "" : "",
    ...SIDES.flatMap(([side]) => rateCells(report, port, side)),
    words.describeNews(port, report.changes),
  ]);
  const isWorthARow = ({ category, unit, saturated, last }: TrackedCounter): boolean =>
    options.show === "all" || isTrouble(category) || unit === "unknown" || saturated || last.reason !== undefined;
  const counters = report.ports.filter(({ present }) => present).flatMap((port) =>
    shownCounters(report, port, options).filter(isWorthARow).map((counter) => ({ port, counter }))
  ).sort((a, b) => severityOf(a.counter.category) - severityOf(b.counter.category));
  const header = [
    `${formatTime(report.time).slice(0, 19)}Z`,
    "STATE",
    "TRANSMIT",
    "USED",
    "PACKETS",
    "RECEIVE",
    "USED",
    "PACKETS",
  ];
  const rows = counters.map((
    { port, counter },
  ) => [portName(port), ...counterRow(report, port, counter, options)]);
  return `${formatTable([header, ...links], "llrrrrrr")}${formatTable(rows, "lllrrr", "  ")}\n`;
}
