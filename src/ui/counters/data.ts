// A report as JSON and as CSV. docs/counters.md describes the keys.
import { type CsvCell, csvLine } from "../../base/text/csv.ts";
import { formatTime } from "../../base/time.ts";
import type { Growth, GrowthStatus } from "../../analysis/sampling/growth.ts";
import { type TrackedCounter, type TrackedPort, utilisation } from "../../analysis/counters/tracker.ts";
import type { PagingRegion } from "../../analysis/counters/paging.ts";
import { type Category, type Direction, DIRECTIONS, type Group, type Unit } from "../../analysis/counters/types.ts";
import type { CounterKind } from "../../protocol/core/counters.ts";
import { growthIn, type Report } from "../../analysis/counters/report.ts";

type Cells = Record<string, CsvCell>;

/** Absent where only totals were read. */
type GrowthData = {
  /** Null without two readings, and for a gauge. Unless `status` is `exact` or `wrapped`, it is a lower bound. */
  growth?: bigint | null;
  status?: GrowthStatus;
  seconds?: number;
  /** A second, and null unless the growth is exact. */
  rate?: number | null;
  reason?: string;
};

type TrafficData = GrowthData & {
  value: bigint | null;
  /** For bytes, the share of the link's rate. */
  utilisation?: number | null;
};

export type CounterData = GrowthData & {
  name: string;
  group: Group;
  /** Null where it could not be read, and then `error` says why. */
  value: bigint | null;
  error?: string;
  /** Why the latest reading is taken to be wrong. */
  rejected?: string;
  /** For a counter of the Ethernet adapter under the port. */
  adapter?: string;
  priority?: number;
  unit: Unit;
  bits: number;
  kind: CounterKind;
  category: Category;
  saturated: boolean;
  /** A better count of the same thing. Skip such a counter to see each thing once. */
  superseded_by?: string;
  meaning?: string;
};

export interface PortData extends Record<Direction, TrafficData> {
  device: string;
  /** Null for the counters of a whole device. */
  port: number | null;
  present: boolean;
  state?: string;
  physical_state?: string;
  link_layer?: string;
  rate_bytes_per_second?: number;
  netdev?: string;
  counters: CounterData[];
}

export interface CountersData {
  time: string;
  /** The length of the window, if there was one. */
  seconds?: number;
  ports: PortData[];
  paging_regions: PagingRegion[];
  errors: { device: string; error: string }[];
}

/** Clocks are read to the microsecond; further digits are rounding noise. */
const rounded = (seconds: number): number => Math.round(seconds * 1e6) / 1e6;

function growthCells(growth: Growth | undefined): GrowthData {
  if (!growth) return {};
  const { status, amount, seconds, rate = null, reason } = growth;
  return {
    growth: status === "unknown" || status === "gauge" ? null : amount,
    status,
    seconds: rounded(seconds),
    rate,
    reason,
  };
}

function trafficCells(report: Report, port: TrackedPort, direction: Direction): TrafficData {
  const total = port.traffic[direction];
  const growth = growthIn(report, total);
  const share = growth && direction.endsWith("_bytes") ? utilisation(port, growth) ?? null : undefined;
  return { value: total.value ?? null, ...growthCells(growth), utilisation: share };
}

function counterCells(report: Report, counter: TrackedCounter, explain: boolean): CounterData {
  const { name, group, value = null, error, unit, bits, kind, category, saturated, supersededBy, meaning } = counter;
  const shape = { unit, bits, kind, category, saturated, superseded_by: supersededBy };
  const place = { adapter: counter.netdev?.adapter, priority: counter.netdev?.priority };
  return {
    name,
    group,
    value,
    error,
    rejected: counter.rejected,
    ...place,
    ...shape,
    ...growthCells(growthIn(report, counter)),
    ...explain && { meaning },
  };
}

export function reportAsObject(report: Report, explain: boolean): CountersData {
  return {
    time: formatTime(report.time),
    seconds: report.span && rounded(report.span.seconds),
    ports: report.ports.map((port) => ({
      device: port.device,
      port: port.port,
      present: port.present,
      state: port.state,
      physical_state: port.physicalState,
      link_layer: port.linkLayer,
      rate_bytes_per_second: port.speed,
      netdev: port.netdev,
      transmit_bytes: trafficCells(report, port, "transmit_bytes"),
      receive_bytes: trafficCells(report, port, "receive_bytes"),
      transmit_packets: trafficCells(report, port, "transmit_packets"),
      receive_packets: trafficCells(report, port, "receive_packets"),
      counters: port.counters.map((counter) => counterCells(report, counter, explain)),
    })),
    paging_regions: report.regions,
    errors: report.errors,
  };
}

function columns(explain: boolean): string[] {
  const always = "time device port group name value unit saturated growth status seconds rate utilisation".split(" ");
  return explain ? [...always, "bits", "kind", "category", "meaning"] : always;
}

export function csvHeader(explain: boolean): string {
  return csvLine(columns(explain));
}

export function reportAsCsv(report: Report, explain: boolean): string {
  const time = formatTime(report.time);
  const keys = columns(explain);
  const ofPorts = report.ports.flatMap((port) => {
    const totals = (port.port === null ? [] : DIRECTIONS).map((name) => (
      { group: "standard", name, unit: name.split("_")[1], ...trafficCells(report, port, name) }
    ));
    const counters = port.counters.map((counter) => counterCells(report, counter, explain));
    return [...totals, ...counters].map((cells): Cells => ({ device: port.device, port: port.port, ...cells }));
  });
  const ofRegions = report.regions.flatMap(({ device, mrn, ...figures }) =>
    Object.entries(figures).map(([name, value]): Cells => ({
      device,
      group: "paging",
      name: `mr${mrn}/${name}`,
      value,
    }))
  );
  return [...ofPorts, ...ofRegions].map((cells) => csvLine(keys.map((key) => key === "time" ? time : cells[key]))).join(
    "",
  );
}
