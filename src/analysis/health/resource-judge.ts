// Findings from the resources on each device, and who holds them.
import { attempt } from "../counters/device.ts";
import type { NldevAttributes } from "../../protocol/generated/nldev.ts";
import { COUNT_NAMES, describeLeak } from "../../ui/processes/cells.ts";
import { describeOwner, type OwnedKind, type Owner, ownerFinder, ownerKey } from "../processes/owners.ts";
import { COUNT_OF } from "../processes/usage.ts";
import { UsageWatch, type WatchedUsage } from "../processes/watch.ts";
import { describeWorkload } from "../processes/workload.ts";
import type { Device, Source } from "../../sources/source.ts";
import { plural } from "../../base/text/plural.ts";
import { formatCount, formatPercent } from "../../base/units.ts";
import { compareSeverity, type Finding, type FindingKind } from "./finding.ts";
import { describeThreshold, passed, type Threshold, thresholdsFor } from "./thresholds.ts";

const CGROUP_RESOURCES: Readonly<Record<string, string>> = { hca_handle: "contexts", hca_object: "objects" };
const MOST_NAMED = 5;
const QP_ADVICE =
  "Such a QP carries nothing until its owner resets or destroys it. The first failed completion in the " +
  "owner's log names the cause: most often a peer that died, or a wrong key or length.";
const MANAGEMENT_QP_ADVICE = "QP 1 carries the port's connects and PerfMgt queries. If they fail, reload the driver; " +
  "for Soft-RoCE, which a flap leaves so on Linux 6.12, delete the link and add it again.";

function nameOf(owner: Owner): string {
  return [describeOwner(owner), describeWorkload(owner.workload)].filter(Boolean).join(" in ");
}

function firstFew(items: readonly unknown[]): string {
  return items.slice(0, MOST_NAMED).join(", ") + (items.length > MOST_NAMED ? ", ..." : "");
}

export class ResourceJudge {
  readonly #thresholds: readonly Threshold[];
  readonly #watch = new UsageWatch();
  /** Each finding as it was at its worst. */
  readonly #worst = new Map<string, { finding: Finding; size: number }>();
  /** By device: the QPs that were in error in its latest dump, and those of them that were in the one before too. */
  readonly #failed = new Map<
    number,
    { clock: number; now: Set<number | undefined>; before: Set<number | undefined> }
  >();
  readonly #seen = new Set<"qps" | "limits" | "cgroups">();

  constructor(thresholds: readonly Threshold[]) {
    this.#thresholds = thresholds;
  }

  async observe(source: Source, devices: readonly Device[], isLast: boolean): Promise<void> {
    this.#watch.keepOnly(devices);
    for (const device of devices) {
      const usage = await this.#watch.read(source, device, isLast);
      const summary = await attempt([], () => source.resourceSummary(device));
      for (const row of summary?.value ?? []) this.#judgeDeviceLimit(usage, row, summary!.time);
      if (!isLast && this.#failed.get(device.index)?.clock === usage.clock) continue;
      this.#judgeQps(usage, isLast);
      this.#judgeCgroups(usage);
      this.#noteLeaks(usage, isLast);
    }
  }

  findings(): Finding[] {
    return [...this.#worst.values()].map(({ finding }) => finding);
  }

  notChecked(): string[] {
    if (this.#seen.size === 0) return ["QPs in error, leaks and limits: no resource could be listed"];
    return [
      ...this.#seen.has("qps") ? [] : ["QPs in error and leaks: there is no list of QPs"],
      ...this.#seen.has("limits") ? [] : ["the devices' limits: none is reported, as with older kernels"],
      ...this.#seen.has("cgroups") ? [] : ["the limits of cgroups: the owners' cgroups are not known"],
    ];
  }

  #keep(key: string, size: number, time: number, finding: Finding): void {
    const kept = this.#worst.get(key);
    const isWorse = !kept || (compareSeverity(kept.finding.severity, finding.severity) || size - kept.size) >= 0;
    const worst = isWorse ? { finding, size } : kept;
    this.#worst.set(key, { ...worst, finding: { ...worst.finding, first: kept?.finding.first ?? time, last: time } });
  }

  /** Keeps a finding if `current` is too great a share of `max`. */
  #judgeShare(
    key: string,
    kind: FindingKind,
    [current, max, time]: readonly [number, number, number],
    describe: (share: string) => Omit<Finding, "severity" | "kind">,
  ): void {
    const threshold = passed(thresholdsFor(this.#thresholds, kind) ?? [], current * 100 / max);
    if (!threshold) return;
    const finding = { severity: threshold.level, kind, ...describe(formatPercent(Math.min(1, current / max))) };
    finding.evidence.unshift(`${formatCount(current)} of ${formatCount(max)} (${describeThreshold(threshold)})`);
    this.#keep(key, current / max, time, finding);
  }

  #judgeDeviceLimit({ device, owners }: WatchedUsage, row: NldevAttributes, time: number): void {
    const { res_summary_entry_name: name = "", res_summary_entry_curr: current, res_summary_entry_max: max } = row;
    if (!max || current === undefined) return;
    this.#seen.add("limits");
    const count = Object.hasOwn(COUNT_OF, name) ? COUNT_OF[name as OwnedKind] : undefined;
    this.#judgeShare(
      `device ${device.index} ${name}`,
      "device_limit",
      [Number(current), Number(max), time],
      (share) => ({
        device: device.name,
        summary: `${share} of the device's ${count ? COUNT_NAMES[count] : `${name} resources`} are in use.`,
        evidence: !count ? [] : owners.filter((owner) => owner[count]).sort((a, b) => b[count]! - a[count]!).slice(0, 3)
          .map((owner) => `${nameOf(owner)} holds ${formatCount(owner[count]!)}`),
        advice:
          "At the limit, making one more fails. `rdmamon ps --interval 5` shows who holds them, and who is growing.",
      }),
    );
  }

  #judgeCgroups({ device, processes, owners, time, rows }: WatchedUsage): void {
    const hasOnlyKernel = Object.keys(rows).length > 0 && owners.every(({ owner }) => owner === "kernel");
    if (hasOnlyKernel || owners.some(({ cgroup }) => cgroup)) this.#seen.add("cgroups");
    const judged = new Set<string>();
    for (const { rdmaLimits = {} } of processes.values()) {
      const limits = Object.hasOwn(rdmaLimits, device.name) ? rdmaLimits[device.name] : [];
      for (const { resource, current, max, cgroup } of limits) {
        const key = `cgroup ${device.index} ${resource} ${cgroup}`;
        if (judged.has(key)) continue;
        judged.add(key);
        const isMember = ({ pid = 0 }: Owner): boolean =>
          Object.values(processes.get(pid)?.rdmaLimits ?? {}).flat().some((limit) => limit.cgroup === cgroup);
        this.#judgeShare(key, "cgroup_limit", [current, max, time], (share) => ({
          device: device.name,
          summary: `The cgroup ${cgroup} uses ${share} of its RDMA ${CGROUP_RESOURCES[resource] ?? resource}.`,
          evidence: owners.filter(isMember).slice(0, MOST_NAMED).map((owner) => `It holds ${nameOf(owner)}`),
          advice: `At the limit, making one more fails though the device has room. Raise ${resource} in that ` +
            "cgroup's rdma.max, or see who is growing with `rdmamon ps --interval 5`.",
        }));
      }
    }
  }

  /** A QP passes through ERR when it is closed, so only one that stays there, or is there at the end, counts. */
  #judgeQps({ device, rows, processes, time, clock }: WatchedUsage, isLast: boolean): void {
    const thresholds = thresholdsFor(this.#thresholds, "qp_error");
    if (rows.qp) this.#seen.add("qps");
    if (!rows.qp || !thresholds) return;
    const inError = rows.qp.filter(({ res_state }) => res_state === "ERR" || res_state === "SQE");
    const latest = this.#failed.get(device.index), now = new Set(inError.map(({ res_lqpn }) => res_lqpn));
    const before = (latest?.clock === clock ? latest.before : latest?.now) ?? new Set();
    this.#failed.set(device.index, { clock, now, before });
    const closed = new Set(rows.cm_id?.filter(({ res_state }) => res_state === "DISCONNECT").map((id) => id.res_lqpn));
    const stuck = inError.filter(({ res_lqpn }) => isLast || before.has(res_lqpn));
    if (stuck.length === 0) return;

    const ownerOf = ownerFinder(rows, processes), byOwner = new Map<Owner, (number | undefined)[]>();
    for (const qp of stuck) {
      const owner = ownerOf(qp);
      (byOwner.get(owner) ?? byOwner.set(owner, []).get(owner)!).push(qp.res_lqpn);
    }
    const failed = stuck.filter(({ res_lqpn }) => !closed.has(res_lqpn)).length;
    this.#keep(`qps ${device.index}`, stuck.length, time, {
      severity: passed(thresholds, failed)?.level ?? "note",
      kind: "qp_error",
      device: device.name,
      summary: `${plural(stuck.length, "QP is", "QPs are")} in the error state${failed ? "" : " after a disconnect"}.`,
      evidence: [...byOwner].sort(([, a], [, b]) => b.length - a.length)
        .map(([owner, numbers]) => `${nameOf(owner)} has ${formatCount(numbers.length)}: lqpn ${firstFew(numbers)}`),
      advice: stuck.some(({ res_type }) => res_type === "GSI") ? MANAGEMENT_QP_ADVICE : QP_ADVICE,
    });
  }

  /** A job that is starting looks the same, so this is a note, and only if it still holds at the end. */
  #noteLeaks({ device, owners, time }: WatchedUsage, isLast: boolean): void {
    for (const owner of isLast ? owners : []) {
      const gain = describeLeak(owner);
      if (!gain) continue;
      this.#keep(`leak ${device.index} ${ownerKey(owner)}`, 0, time, {
        severity: "note",
        kind: "leak",
        device: device.name,
        summary: `The resources of ${nameOf(owner)} keep growing.`,
        evidence: [`It gained ${gain} in ${owner.growth!.seconds.toFixed(1)} s`],
        advice: "Unless it is starting up, it leaks. Follow it with `rdmamon ps --interval 5`.",
      });
    }
  }
}
