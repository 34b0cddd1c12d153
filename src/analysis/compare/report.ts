import type { Finding, Severity } from "../verdict/finding.ts";
import type { Verdict } from "../verdict/verdict.ts";

export interface HostFinding extends Finding {
  host: string;
}

/** A value that every host has, of those that show this trait. */
export interface SharedTrait {
  trait: string;
  value: string;
  /** The devices or ports that have it. It is empty for a trait of the whole host. */
  places: string[];
}

/** Hosts that are alike in every trait. */
export interface HostGroup {
  hosts: string[];
  /** What they have that not all hosts do, such as `mlx5_5: firmware 28.39.1002`. */
  traits: string[];
}

export interface TimelineEntry {
  /** In milliseconds since 1970, by that host's clock. */
  time: number;
  host: string;
  device?: string;
  port?: number;
  severity: Severity;
  kind: string;
  summary: string;
  /** Whether all hosts were being recorded then. If not, another may have failed unseen. */
  in_common_stretch: boolean;
}

/** What `compare` found. The keys are those of `compare -j`. */
export interface FleetReport extends Verdict<HostFinding> {
  /** Those that could be read, with the stretch that each was recorded for. */
  hosts: { host: string; start: number; end: number }[];
  /** The stretch that all recordings cover. Both are absent if there is none. */
  start?: number;
  end?: number;
  /** The earliest first. */
  timeline: TimelineEntry[];
  /** The largest first. */
  groups: HostGroup[];
  shared: SharedTrait[];
}
