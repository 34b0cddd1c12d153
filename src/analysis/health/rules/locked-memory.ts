// A process nears its limit of locked memory, at which registering memory and creating queues fail with ENOMEM.
import { formatBytes, formatPercent } from "../../../base/units.ts";
import { type Job, Jobs } from "../facts/jobs.ts";
import { nameOfOwner } from "../phrases.ts";
import { defineRule, type Fact, type FactContext } from "../rule.ts";
import { type ActiveThreshold, describeThreshold, OWN, passed, thresholdsFor } from "../thresholds.ts";
import { WorstFindings } from "../worst-findings.ts";

/** Distributions set 64 KiB, 8 MiB or 64 MiB. A registration that fails leaves nothing pinned to tell of it. */
const LOW_LIMIT_BYTES = 64 * 1024 * 1024;
const NOT_CHECKED = "the locked-memory limits of some owners: they are hidden, or were not recorded";
const ADVICE = 'At the limit, ibv_reg_mr and ibv_create_cq fail with "Cannot allocate memory". Lift it for whatever ' +
  "starts the job: `ulimit -l unlimited`, LimitMEMLOCK=infinity in its systemd unit, or --ulimit memlock=-1 for a " +
  "container.";

class PinnedMemoryPeaks implements Fact {
  readonly worst = new WorstFindings();
  readonly #jobs: Jobs;
  readonly #thresholds: readonly ActiveThreshold[];

  constructor({ fact, settings }: FactContext) {
    this.#jobs = fact(Jobs);
    this.#thresholds = thresholdsFor(settings.thresholds, "locked_memory") ?? [];
  }

  observe(): void {
    if (this.#jobs.isNew) this.#jobs.current.forEach((job) => this.#judge(job));
  }

  finish(): void {
    this.observe();
  }

  #judge({ owner, memlock, time }: Job): void {
    if (!memlock || memlock.limit === null) return;
    const { limit, pinned } = memlock;
    const share = pinned >= limit ? 1 : pinned / limit;
    const threshold = passed(this.#thresholds, share * 100);
    if (!threshold && limit > LOW_LIMIT_BYTES) return;
    const amounts = `VmPin is ${formatBytes(pinned)}, and its memlock limit ${formatBytes(limit)}`;
    const finding = {
      severity: threshold?.level ?? "note" as const,
      kind: "locked_memory",
      summary: threshold
        ? `${nameOfOwner(owner)} uses ${formatPercent(share)} of its locked-memory limit.`
        : `${nameOfOwner(owner)} has a locked-memory limit of only ${formatBytes(limit)}.`,
      evidence: [threshold ? `${amounts} (${describeThreshold(threshold)})` : amounts],
      advice: ADVICE,
    };
    // The ranks of a job share a name and a limit, and the one that is nearest to it stands for them all.
    this.worst.add(`${owner.name} ${owner.cgroup} ${limit}`, finding, share, time);
  }
}

export const lockedMemory = defineRule({
  kinds: { locked_memory: { limit: "share" } },
  thresholds: [{ name: "locked_memory", level: "warning", limit: { over: 80, per: "%" }, source: OWN }],
  facts: { peaks: PinnedMemoryPeaks, jobs: Jobs },
  judge: ({ peaks, jobs }) => ({
    findings: peaks.worst.findings,
    notChecked: jobs.lacks("memlock") ? [NOT_CHECKED] : [],
  }),
});
