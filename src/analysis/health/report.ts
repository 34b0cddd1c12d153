import type { Verdict } from "../verdict/verdict.ts";

/** What `check` found. The keys are those of `check -j`. */
export interface HealthReport extends Verdict {
  /** The window, in milliseconds since 1970. */
  start: number;
  end: number;
  seconds: number;
  /** How many ports there were at the end, and how many of them were active. */
  ports: number;
  active_ports: number;
}
