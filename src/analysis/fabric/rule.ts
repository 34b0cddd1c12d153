// What a rule of `fabric` is given, and what it returns.
import { plural } from "../../base/text/plural.ts";
import type { Threshold } from "../health/thresholds.ts";
import type { Finding } from "../verdict/finding.ts";
import type { Comparison } from "./comparison.ts";
import type { FabricPort } from "./model.ts";
import type { Topology } from "./topology.ts";

export type FabricFindingKind =
  | "link_slow"
  | "link_not_active"
  | "no_subnet_manager"
  | "two_masters"
  | "duplicate_guid"
  | "duplicate_lid"
  | "no_answer"
  | "unmeasured"
  | "saturated"
  | "error_total"
  | "link_error"
  | "flap"
  | "loss"
  | "error"
  | "congestion"
  | "counter_reset"
  | "link_gone"
  | "link_new"
  | "link_moved";

export interface FabricFacts {
  topology: Topology;
  /** With the window's first sweep and with the baseline, where there are such. */
  comparisons: readonly Comparison[];
  thresholds: readonly Threshold[];
}

export interface RuleFinding extends Finding<FabricFindingKind> {
  /** The ports that it is about: a link's two ends, or any others. */
  ports?: readonly FabricPort[];
}

export type FabricRule = (facts: FabricFacts) => RuleFinding[];

const MAX_EVIDENCE_LINES = 8;

/** A line for each of the first few items, and a count of the rest. */
export function firstFew<Item>(items: readonly Item[], describe: (item: Item) => string): string[] {
  const lines = items.slice(0, MAX_EVIDENCE_LINES).map(describe);
  const rest = items.length - lines.length;
  return rest > 0 ? [...lines, `and ${plural(rest, "more", "more")}`] : lines;
}

export const CABLE_ADVICE: string = "Reseat the cable at both ends and clean its connectors. If that does not help, " +
  "replace the cable or a transceiver, or try another switch port.";
