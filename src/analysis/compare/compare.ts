import { verdictOf } from "../verdict/verdict.ts";
import { findDifferences } from "./differences.ts";
import { findErrorOutliers } from "./error-growth.ts";
import { joinHealth } from "./host-health.ts";
import type { HostProfile } from "./profile.ts";
import type { FleetReport, HostFinding } from "./report.ts";
import { assignSlots } from "./slots.ts";
import { commonStretch, timelineOf } from "./timeline.ts";

/** Names the hosts that are unlike the others. `unreadable` has a finding for each that is missing from `profiles`. */
export function compareHosts(profiles: readonly HostProfile[], unreadable: readonly HostFinding[] = []): FleetReport {
  const slots = assignSlots(profiles);
  const differences = findDifferences(slots);
  const health = joinHealth(profiles, [...differences.findings, ...findErrorOutliers(slots)]);
  const verdict = verdictOf([...health.findings, ...unreadable], [...differences.notChecked, ...health.notChecked]);
  return {
    ...verdict,
    hosts: profiles.map(({ host, health: { start, end } }) => ({ host, start, end })),
    ...commonStretch(profiles),
    timeline: timelineOf(profiles, verdict.findings),
    groups: differences.groups,
    shared: differences.shared,
  };
}
