// The series of a device's resources, and of those who hold them.
import type { NldevAttributes } from "../../protocol/generated/nldev.ts";
import { COUNT_OF, type Usage } from "../../analysis/processes/usage.ts";
import { describeWorkload } from "../../analysis/processes/workload.ts";
import { type Exposition, labels } from "./exposition.ts";
import { METRICS } from "./metrics.ts";

export function addSummary(out: Exposition, device: string, rows: readonly NldevAttributes[]): void {
  for (const { res_summary_entry_name: resource, res_summary_entry_curr, res_summary_entry_max } of rows) {
    out.add(METRICS.resources, labels({ device, resource }), res_summary_entry_curr);
    out.add(METRICS.resource_limit, labels({ device, resource }), res_summary_entry_max);
  }
}

function held(usage: Usage): number {
  return Object.values(COUNT_OF).reduce((sum, key) => sum + (usage[key] ?? 0), 0);
}

/** Only the `most` owners that hold the most, since each new process is a new set of series. */
export function addOwners(out: Exposition, device: string, owners: readonly Usage[], most: number): void {
  for (const usage of owners.toSorted((a, b) => held(b) - held(a)).slice(0, most)) {
    const { owner, pid, name, context } = usage, workload = describeWorkload(usage.workload) || undefined;
    const who = labels({ device, owner, pid, name, context, workload });
    for (const [resource, key] of Object.entries(COUNT_OF)) {
      out.add(METRICS.process_resources, `${who},${labels({ resource })}`, usage[key]);
    }
    out.add(METRICS.process_registered_bytes, who, usage.mr_bytes);
  }
  out.add(METRICS.processes_omitted, labels({ device }), Math.max(0, owners.length - most));
}
