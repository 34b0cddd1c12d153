// A kind of resource nears the most that the device can have.
import { formatCount, formatPercent } from "../../../base/units.ts";
import type { NldevAttributes } from "../../../protocol/generated/nldev.ts";
import type { OwnedKind } from "../../processes/owners.ts";
import { COUNT_NAMES } from "../../processes/leak.ts";
import { COUNT_OF } from "../../processes/usage.ts";
import type { WatchedUsage } from "../../processes/watch.ts";
import { ResourceUsage } from "../facts/resource-usage.ts";
import { nameOfOwner } from "../phrases.ts";
import { defineRule, type Fact, type FactContext } from "../rule.ts";
import { type ActiveThreshold, describeThreshold, OWN, passed, thresholdsFor } from "../thresholds.ts";
import { WorstFindings } from "../worst-findings.ts";

const MAX_HOLDERS = 3;

function largestHolders({ owners }: WatchedUsage, kind: OwnedKind): string[] {
  const count = COUNT_OF[kind];
  const holders = owners.filter((owner) => owner[count]).sort((a, b) => b[count]! - a[count]!);
  return holders.slice(0, MAX_HOLDERS).map((owner) => `${nameOfOwner(owner)} holds ${formatCount(owner[count]!)}`);
}

class DevicePeaks implements Fact {
  readonly worst = new WorstFindings();
  readonly #resources: ResourceUsage;
  readonly #thresholds: readonly ActiveThreshold[];

  constructor({ fact, settings }: FactContext) {
    this.#resources = fact(ResourceUsage);
    this.#thresholds = thresholdsFor(settings.thresholds, "device_limit") ?? [];
  }

  observe(): void {
    for (const { usage, summary } of this.#resources.devices) {
      for (const row of summary?.value ?? []) this.#judge(usage, row, summary!.time);
    }
  }

  finish(): void {
    this.observe();
  }

  #judge(usage: WatchedUsage, row: NldevAttributes, time: number): void {
    const { res_summary_entry_name: name = "", res_summary_entry_curr: current, res_summary_entry_max: max } = row;
    if (!max || current === undefined) return;
    const threshold = passed(this.#thresholds, Number(current) * 100 / Number(max));
    if (!threshold) return;
    const share = Number(current) / Number(max);
    const kind = Object.hasOwn(COUNT_OF, name) ? name as OwnedKind : undefined;
    const things = kind ? COUNT_NAMES[COUNT_OF[kind]] : `${name} resources`;
    const finding = {
      severity: threshold.level,
      kind: "device_limit",
      device: usage.device.name,
      summary: `${formatPercent(Math.min(1, share))} of the device's ${things} are in use.`,
      evidence: [
        `${formatCount(current)} of ${formatCount(max)} (${describeThreshold(threshold)})`,
        ...kind ? largestHolders(usage, kind) : [],
      ],
      advice:
        "At the limit, making one more fails. `rdmamon ps --interval 5` shows who holds them, and who is growing.",
    };
    this.worst.add(`${usage.device.index} ${name}`, finding, share, time);
  }
}

export const deviceLimit = defineRule({
  kinds: { device_limit: { limit: "share" } },
  thresholds: [
    { name: "device_limit", level: "warning", limit: { over: 80, per: "%" }, source: OWN },
    { name: "device_limit", level: "critical", limit: { over: 95, per: "%" }, source: OWN },
  ],
  facts: { peaks: DevicePeaks, resources: ResourceUsage },
  judge: ({ peaks, resources }) => ({ findings: peaks.worst.findings, notChecked: resources.notChecked("limits") }),
});
