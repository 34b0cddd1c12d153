// When growth is a warning, and when it is critical. A file can override any row: see threshold-file.ts.
import type { Trouble } from "./finding.ts";

export type Level = "warning" | "critical";
export const LEVELS: readonly Level[] = ["critical", "warning"];

export const SECONDS_PER = { s: 1, min: 60, h: 3600 } as const;

/** More than `over` within a second, minute or hour, or in the whole window; or more than that percentage. */
export interface Limit {
  over: number;
  per?: keyof typeof SECONDS_PER | "%";
}

export interface Threshold {
  /** A kind of finding, or a counter, whose own row wins over that of its kind. */
  name: string;
  level: Level;
  limit: Limit | "off";
  source: string;
  /** For a counter: its kind. */
  kind?: Trouble;
}

const NVSENTINEL = "NVSentinel";
const OWN = "rdmamon";

export const SOURCES: Readonly<Record<string, string>> = {
  [NVSENTINEL]: "the defaults of NVIDIA's NIC health monitor: docs/configuration/nic-health-monitor.md in " +
    "https://github.com/NVIDIA/NVSentinel",
  [OWN]: "a starting point of our own, not measured on a fabric: tune it to yours",
};

const ANY: Limit = { over: 0 };

export const DEFAULT_THRESHOLDS: readonly Threshold[] = [
  { name: "flap", level: "critical", limit: ANY, source: NVSENTINEL },
  { name: "link_error", level: "warning", limit: { over: 10, per: "s" }, source: OWN },
  { name: "excessive_buffer_overrun_errors", kind: "link_error", level: "critical", limit: ANY, source: NVSENTINEL },
  { name: "local_link_integrity_errors", kind: "link_error", level: "critical", limit: ANY, source: NVSENTINEL },
  { name: "symbol_error", kind: "link_error", level: "critical", limit: { over: 120, per: "h" }, source: NVSENTINEL },
  {
    name: "link_error_recovery",
    kind: "link_error",
    level: "warning",
    limit: { over: 5, per: "min" },
    source: NVSENTINEL,
  },
  { name: "port_rcv_errors", kind: "link_error", level: "warning", limit: { over: 10, per: "s" }, source: NVSENTINEL },
  { name: "gave_up", level: "critical", limit: ANY, source: OWN },
  { name: "failed_connect", level: "warning", limit: ANY, source: OWN },
  { name: "loss", level: "warning", limit: { over: 1, per: "s" }, source: OWN },
  { name: "port_xmit_discards", kind: "loss", level: "warning", limit: { over: 100, per: "s" }, source: NVSENTINEL },
  { name: "timeout", level: "warning", limit: { over: 1, per: "s" }, source: OWN },
  {
    name: "local_ack_timeout_err",
    kind: "timeout",
    level: "warning",
    limit: { over: 1, per: "s" },
    source: NVSENTINEL,
  },
  // These two count every packet that is sent again, not each time-out.
  { name: "retrans_pkts", kind: "timeout", level: "warning", limit: { over: 100, per: "s" }, source: OWN },
  { name: "RetransSegs", kind: "timeout", level: "warning", limit: { over: 100, per: "s" }, source: OWN },
  { name: "receiver_not_ready", level: "warning", limit: { over: 1, per: "s" }, source: OWN },
  // Congestion control at work is normal under load.
  { name: "congestion", level: "warning", limit: { over: 1000, per: "s" }, source: OWN },
  { name: "port_xmit_wait", kind: "congestion", level: "warning", limit: { over: 1e6, per: "s" }, source: OWN },
  { name: "qp_error", level: "warning", limit: ANY, source: OWN },
  { name: "saturated", level: "warning", limit: ANY, source: OWN },
  { name: "device_limit", level: "warning", limit: { over: 80, per: "%" }, source: OWN },
  { name: "device_limit", level: "critical", limit: { over: 95, per: "%" }, source: OWN },
  { name: "cgroup_limit", level: "warning", limit: { over: 80, per: "%" }, source: OWN },
  { name: "cgroup_limit", level: "critical", limit: { over: 95, per: "%" }, source: OWN },
];

export interface ActiveThreshold extends Threshold {
  limit: Limit;
}

/**
 * The thresholds that apply, the critical one first; `names` has the most specific first. Undefined if all are off,
 * so that nothing is to be said; empty if there are none, so that growth is only noted.
 */
export function thresholdsFor(all: readonly Threshold[], ...names: string[]): ActiveThreshold[] | undefined {
  const found = LEVELS.flatMap((level) =>
    names.flatMap((name) => all.filter((row) => row.level === level && row.name === name))[0] ?? []
  );
  const active = found.filter((row): row is ActiveThreshold => row.limit !== "off");
  return active.length === 0 && found.length === LEVELS.length ? undefined : active;
}

/** The first of `thresholds` that a plain count or percentage passes. */
export function passed(thresholds: readonly ActiveThreshold[], value: number): ActiveThreshold | undefined {
  return thresholds.find(({ limit }) => value > limit.over);
}

/** `120/h`, `80%`, `0`. */
export function formatLimit({ over, per }: Limit): string {
  return `${over}${per === undefined ? "" : per === "%" ? per : `/${per}`}`;
}

/** `critical over 120/h, by NVSentinel`. */
export function describeThreshold({ level, limit, source }: ActiveThreshold): string {
  const origin = source === OWN ? "" : `, by ${source}`;
  return (limit.over === 0 && limit.per !== "%" ? `${level} at any rise` : `${level} over ${formatLimit(limit)}`) +
    origin;
}
