// The findings of `check` as series.
import { groupBy } from "../../base/group-by.ts";
import type { Sample } from "../../analysis/counters/types.ts";
import { HealthMonitor, WINDOW_MS } from "../../analysis/health/monitor.ts";
import type { HealthReport } from "../../analysis/health/report.ts";
import type { HealthSettings } from "../../analysis/health/rule.ts";
import { EXIT_CODES } from "../../analysis/verdict/verdict.ts";
import { RdmamonError } from "../../base/errors.ts";
import type { Source } from "../../sources/source.ts";
import { type Exposition, labels } from "./exposition.ts";
import { METRICS } from "./metrics.ts";

/** The same source, but for dumps of resources, which cost a firmware command for each QP. */
function withoutDumps(source: Source): Source {
  const refuse = (): Promise<never> =>
    Promise.reject(new RdmamonError("unavailable", "The exporter lists resources only with --processes."));
  return new Proxy(source, {
    get(target, name) {
      const member = name === "resources" ? refuse : Reflect.get(target, name);
      return typeof member === "function" ? member.bind(target) : member;
    },
  });
}

/**
 * Judges the samples that scrapes take anyway. It takes one a minute, after its scrape has been answered, so that what
 * the rules read besides adds to neither the time nor the cost of each scrape.
 */
export class FindingSeries {
  readonly #monitor: HealthMonitor;
  #report: HealthReport | undefined;
  #problem: string | undefined;
  /** The clock of the latest sample that was judged. */
  #judgedAt: number | undefined;
  #isJudging: boolean = false;
  /** The sample before, unless it had a wrong reading. */
  #candidate: Sample | undefined;
  /** The samples at both ends of the report's window, whose names its findings have. */
  #window: Sample[] = [];

  constructor(source: Source, settings: Partial<HealthSettings>, mayDump: boolean) {
    this.#monitor = new HealthMonitor(mayDump ? source : withoutDumps(source), settings);
  }

  /**
   * Offers a scrape's sample. `refutesPrevious` says that it shows a wrong reading in the sample before, which is then
   * never judged. Only the first call returns a promise, so that the first scrape can wait for the first findings.
   */
  offer(sample: Sample, refutesPrevious: boolean): Promise<void> | undefined {
    const confirmed = refutesPrevious ? undefined : this.#candidate;
    this.#candidate = sample;
    if (this.#judgedAt === undefined) return this.#judge(sample);
    if (confirmed && !this.#isJudging && confirmed.clock - this.#judgedAt >= WINDOW_MS) this.#judge(confirmed);
    return undefined;
  }

  /** Returns why the latest sample could not be judged, if it could not. */
  addTo(out: Exposition): string[] {
    const report = this.#report;
    if (!report) return this.#problem === undefined ? [] : [this.#problem];
    const places = report.findings.map(({ severity, kind, device, port }) =>
      labels({ severity, kind, device: device && this.#currentName(device), port })
    );
    for (const [place, same] of groupBy(places, (each) => each)) {
      out.add(METRICS.check_findings, place, same.length);
    }
    // One sample shows no growth, and so cannot show that all is well.
    if (report.status !== "ok" || report.seconds > 0) out.add(METRICS.check_status, "", EXIT_CODES[report.status]);
    out.add(METRICS.check_timestamp_seconds, "", Math.round(report.end) / 1000);
    return [];
  }

  /** A finding lasts a minute. After a rename it must still join the device's other series. */
  #currentName(judgedName: string): string {
    const judged = this.#window.flatMap(({ devices }) => devices).findLast(({ name }) => name === judgedName);
    const index = judged?.netlink?.index;
    if (index === undefined) return judgedName;
    return this.#candidate?.devices.find(({ netlink }) => netlink?.index === index)?.name ?? judgedName;
  }

  async #judge(sample: Sample): Promise<void> {
    this.#judgedAt = sample.clock;
    this.#isJudging = true;
    try {
      await new Promise((resolve) => setTimeout(resolve));
      this.#report = await this.#monitor.update(sample);
      this.#window = [...this.#window.slice(-1), sample];
    } catch (error) {
      this.#report = undefined;
      this.#problem = `There are no findings: ${(error as Error).message}`;
    } finally {
      this.#isJudging = false;
    }
  }
}
