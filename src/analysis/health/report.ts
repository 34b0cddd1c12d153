import type { Finding } from "../verdict/finding.ts";
import type { Verdict } from "../verdict/verdict.ts";

export interface HealthFinding extends Finding {
  /** The kind of an earlier finding that likely explains this one, and that has it among its evidence. */
  cause?: string;
}

/** What `check` found. The keys are those of `check -j`. */
export interface HealthReport extends Verdict<HealthFinding> {
  /** Absent for a capture that does not name its host. */
  host?: string;
  /** When the baseline ended, if there is one. Growth is judged from then. */
  baseline?: number;
  /** The window, in milliseconds since 1970. */
  start: number;
  end: number;
  seconds: number;
  /** How many ports there were at the end, and how many of them were active. */
  ports: number;
  active_ports: number;
  /** How many flows were judged. Present only for a capture of the wire. */
  flows?: number;
}
