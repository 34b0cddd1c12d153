// The `rdma` cgroup of a process that holds resources nears its rdma.max.
import { lookUp } from "../../../base/look-up.ts";
import { formatCount, formatPercent } from "../../../base/units.ts";
import type { ProcessInfo } from "../../../sources/source.ts";
import type { WatchedUsage } from "../../processes/watch.ts";
import { ResourceUsage } from "../facts/resource-usage.ts";
import { nameOfOwner } from "../phrases.ts";
import { defineRule, type Fact, type FactContext } from "../rule.ts";
import { type ActiveThreshold, describeThreshold, OWN, passed, thresholdsFor } from "../thresholds.ts";
import { WorstFindings } from "../worst-findings.ts";

type CgroupLimit = NonNullable<ProcessInfo["rdmaLimits"]>[string][number];

const RESOURCE_NAMES: ReadonlyMap<string, string> = new Map([["hca_handle", "contexts"], ["hca_object", "objects"]]);
const MAX_MEMBERS = 5;

/** Each limit over the device's owners once, though many processes share it. */
function limitsOn({ device, processes }: WatchedUsage): CgroupLimit[] {
  const limits = new Map<string, CgroupLimit>();
  for (const { rdmaLimits } of processes.values()) {
    for (const limit of lookUp(rdmaLimits, device.name) ?? []) {
      const key = `${limit.resource} ${limit.cgroup}`;
      if (!limits.has(key)) limits.set(key, limit);
    }
  }
  return [...limits.values()];
}

function membersOf({ owners, processes }: WatchedUsage, cgroup: string): string[] {
  const members = owners.filter(({ pid = 0 }) =>
    Object.values(processes.get(pid)?.rdmaLimits ?? {}).flat().some((limit) => limit.cgroup === cgroup)
  );
  return members.slice(0, MAX_MEMBERS).map((owner) => `It holds ${nameOfOwner(owner)}`);
}

class CgroupPeaks implements Fact {
  readonly worst = new WorstFindings();
  readonly #resources: ResourceUsage;
  readonly #thresholds: readonly ActiveThreshold[];

  constructor({ fact, settings }: FactContext) {
    this.#resources = fact(ResourceUsage);
    this.#thresholds = thresholdsFor(settings.thresholds, "cgroup_limit") ?? [];
  }

  observe(): void {
    for (const { usage, isNewDump } of this.#resources.devices) {
      if (isNewDump) limitsOn(usage).forEach((limit) => this.#judge(usage, limit));
    }
  }

  finish(): void {
    this.observe();
  }

  #judge(usage: WatchedUsage, { resource, current, max, cgroup }: CgroupLimit): void {
    const threshold = passed(this.#thresholds, current * 100 / max);
    if (!threshold) return;
    const share = formatPercent(Math.min(1, current / max));
    const finding = {
      severity: threshold.level,
      kind: "cgroup_limit",
      device: usage.device.name,
      summary: `The cgroup ${cgroup} uses ${share} of its RDMA ${RESOURCE_NAMES.get(resource) ?? resource}.`,
      evidence: [
        `${formatCount(current)} of ${formatCount(max)} (${describeThreshold(threshold)})`,
        ...membersOf(usage, cgroup),
      ],
      advice: `At the limit, making one more fails though the device has room. Raise ${resource} in that ` +
        "cgroup's rdma.max, or see who is growing with `rdmamon ps --interval 5`.",
    };
    this.worst.add(`${usage.device.index} ${resource} ${cgroup}`, finding, current / max, usage.time);
  }
}

export const cgroupLimit = defineRule({
  kinds: { cgroup_limit: { limit: "share" } },
  thresholds: [
    { name: "cgroup_limit", level: "warning", limit: { over: 80, per: "%" }, source: OWN },
    { name: "cgroup_limit", level: "critical", limit: { over: 95, per: "%" }, source: OWN },
  ],
  facts: { peaks: CgroupPeaks, resources: ResourceUsage },
  judge: ({ peaks, resources }) => ({ findings: peaks.worst.findings, notChecked: resources.notChecked("cgroups") }),
});
