// QPs in the error state. A QP passes through it when it is closed, so only one that stays, or is there at the end, counts.
import { plural } from "../../../base/text/plural.ts";
import { formatCount } from "../../../base/units.ts";
import type { NldevAttributes } from "../../../protocol/generated/nldev.ts";
import { type Owner, ownerFinder } from "../../processes/owners.ts";
import type { WatchedUsage } from "../../processes/watch.ts";
import { isInactive } from "../../sampling/changes.ts";
import { ResourceUsage } from "../facts/resource-usage.ts";
import { firstFew, nameOfOwner } from "../phrases.ts";
import { defineRule, type Fact, type FactContext, type Observation } from "../rule.ts";
import { type ActiveThreshold, ANY_RISE, OWN, passed, thresholdsFor } from "../thresholds.ts";
import { WorstFindings } from "../worst-findings.ts";

const ADVICE = "Such a QP carries nothing until its owner resets or destroys it. The first failed completion in the " +
  "owner's log names the cause: most often a peer that died, or a wrong key or length.";
const ADVICE_FOR_QP1 = "QP 1 carries the port's connects and PerfMgt queries. If they fail, reload the driver; " +
  "for Soft-RoCE, which a flap leaves so on some kernels, delete the link and add it again.";

/** The kernel's own QPs 0 and 1 can fail when their port goes down, which the rules about ports judge already. */
function qpsInError({ device, rows }: WatchedUsage, ports: Observation["ports"]): NldevAttributes[] {
  const inactivePorts = ports.filter((port) => port.device === device.name && isInactive(port));
  const isOfInactivePort = ({ res_type, port_index }: NldevAttributes): boolean =>
    (res_type === "GSI" || res_type === "SMI") && inactivePorts.some(({ port }) => port === port_index);
  const inError = rows.qp?.filter(({ res_state }) => res_state === "ERR" || res_state === "SQE") ?? [];
  return inError.filter((qp) => !isOfInactivePort(qp));
}

/** A line for each owner, the one with the most QPs first. */
function describeOwners({ rows, processes }: WatchedUsage, qps: readonly NldevAttributes[]): string[] {
  const ownerOf = ownerFinder(rows, processes);
  const numbersByOwner = new Map<Owner, (number | undefined)[]>();
  for (const qp of qps) {
    const owner = ownerOf(qp);
    if (!numbersByOwner.has(owner)) numbersByOwner.set(owner, []);
    numbersByOwner.get(owner)!.push(qp.res_lqpn);
  }
  return [...numbersByOwner].sort(([, a], [, b]) => b.length - a.length)
    .map(([owner, numbers]) => `${nameOfOwner(owner)} has ${formatCount(numbers.length)}: lqpn ${firstFew(numbers)}`);
}

class FailedQps implements Fact {
  readonly worst = new WorstFindings();
  readonly #resources: ResourceUsage;
  readonly #thresholds: readonly ActiveThreshold[];
  /** By device index, the numbers of the QPs that were in error in its latest dump. */
  readonly #inError = new Map<number, Set<number | undefined>>();

  constructor({ fact, settings }: FactContext) {
    this.#resources = fact(ResourceUsage);
    this.#thresholds = thresholdsFor(settings.thresholds, "qp_error") ?? [];
  }

  observe({ ports }: Observation): void {
    for (const { usage, isNewDump } of this.#resources.devices) {
      if (!isNewDump || !usage.rows.qp) continue;
      const qps = qpsInError(usage, ports);
      const before = this.#inError.get(usage.device.index);
      this.#inError.set(usage.device.index, new Set(qps.map(({ res_lqpn }) => res_lqpn)));
      this.#judge(usage, qps.filter(({ res_lqpn }) => before?.has(res_lqpn)));
    }
  }

  finish({ ports }: Observation): void {
    for (const { usage } of this.#resources.devices) this.#judge(usage, qpsInError(usage, ports));
  }

  #judge(usage: WatchedUsage, qps: readonly NldevAttributes[]): void {
    if (qps.length === 0) return;
    const disconnectedIds = usage.rows.cm_id?.filter(({ res_state }) => res_state === "DISCONNECT");
    const disconnected = new Set(disconnectedIds?.map(({ res_lqpn }) => res_lqpn));
    const failed = qps.filter(({ res_lqpn }) => !disconnected.has(res_lqpn)).length;
    const finding = {
      severity: passed(this.#thresholds, failed)?.level ?? "note" as const,
      kind: "qp_error",
      device: usage.device.name,
      summary: `${plural(qps.length, "QP is", "QPs are")} in the error state${failed ? "" : " after a disconnect"}.`,
      evidence: describeOwners(usage, qps),
      advice: qps.some(({ res_type }) => res_type === "GSI") ? ADVICE_FOR_QP1 : ADVICE,
    };
    this.worst.add(`${usage.device.index}`, finding, qps.length, usage.time);
  }
}

export const qpError = defineRule({
  kinds: { qp_error: { limit: "count" } },
  thresholds: [{ name: "qp_error", level: "warning", limit: ANY_RISE, source: OWN }],
  facts: { failed: FailedQps, resources: ResourceUsage },
  judge: ({ failed, resources }) => ({ findings: failed.worst.findings, notChecked: resources.notChecked("qps") }),
});
