import type { Category } from "../counters/types.ts";
import type { Finding as AnyFinding } from "../verdict/finding.ts";
import type { Verdict } from "../verdict/verdict.ts";

export { formatToSecond as formatMoment } from "../../base/time.ts";
export { compareSeverity, placeOf as at, type Severity, worstOf } from "../verdict/finding.ts";
export type { Status } from "../verdict/verdict.ts";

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

export type Finding = AnyFinding<FindingKind>;

export interface HealthReport extends Verdict<Finding> {
  /** The window, in milliseconds since 1970. */
  start: number;
  end: number;
  seconds: number;
  /** How many ports there were at the end, and how many of them were active. */
  ports: number;
  active_ports: number;
}
