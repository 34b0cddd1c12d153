import type { Category } from "../counters/types.ts";

/** A `note` is worth knowing and changes no verdict. `unknown` is something that should be measured and cannot be. */
export type Severity = "note" | "unknown" | "warning" | "critical";
export type Status = "ok" | Exclude<Severity, "note">;

export type Trouble = Exclude<Category, "traffic" | "other">;

export type FindingKind =
  | Trouble
  | "port_down"
  | "port_slow"
  | "qp_error"
  | "device_limit"
  | "cgroup_limit"
  | "leak"
  | "saturated"
  | "device_change"
  | "counter_reset"
  | "unmeasured";

/** Its text can hold names from outside, and is not escaped. */
export interface Finding {
  severity: Severity;
  kind: FindingKind;
  /** By the name that it had then. */
  device?: string;
  port?: number;
  /** One sentence. */
  summary: string;
  evidence: string[];
  /** The likely causes, and what to try next. */
  advice: string;
  /** When it was first and last seen, in milliseconds since 1970; absent for what held all along. */
  first?: number;
  last?: number;
}

export interface HealthReport {
  status: Status;
  /** The window, in milliseconds since 1970. */
  start: number;
  end: number;
  seconds: number;
  /** How many ports there were at the end, and how many of them were active. */
  ports: number;
  active_ports: number;
  /** The most serious first. */
  findings: Finding[];
  /** What this host or capture gave no way to look at. */
  not_checked: string[];
}

const SEVERITIES: readonly Severity[] = ["note", "unknown", "warning", "critical"];

/** The more serious first. */
export function compareSeverity(a: Severity, b: Severity): number {
  return SEVERITIES.indexOf(b) - SEVERITIES.indexOf(a);
}

export function worstOf(severities: readonly Severity[]): Severity {
  return severities.toSorted(compareSeverity)[0] ?? "note";
}

/** The fields of a finding that say where it is. */
export function at({ device, port }: { device: string; port: number | null }): Pick<Finding, "device" | "port"> {
  return { device, port: port ?? undefined };
}

/** To the second, in a form that `--at` takes. */
export function formatMoment(time: number): string {
  return `${new Date(time).toISOString().slice(0, 19)}Z`;
}
