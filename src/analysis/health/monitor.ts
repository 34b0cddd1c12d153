// A verdict that stays up to date, for a program that takes samples for ever.
import type { Source } from "../../sources/source.ts";
import type { Sample } from "../counters/types.ts";
import { HealthCheck } from "./check.ts";
import type { HealthReport } from "./report.ts";
import type { HealthSettings } from "./rule.ts";
import { RULES } from "./rules.ts";
import { noUverbs } from "./rules/no-uverbs.ts";

export const WINDOW_MS = 60_000;
/** A monitor often runs in a container or a confined service, whose lack of device nodes says nothing about jobs. */
const MONITOR_RULES = RULES.filter((rule) => rule !== noUverbs);

/** Judges one window after another, so that a finding ends with its fault and costly facts are read once a window. */
export class HealthMonitor {
  readonly #source: Source;
  readonly #settings: Partial<HealthSettings>;
  #check: HealthCheck;
  #latest: { report: HealthReport; clock: number } | undefined;

  constructor(source: Source, settings: Partial<HealthSettings> = {}) {
    this.#source = source;
    this.#settings = settings;
    this.#check = new HealthCheck(source, settings, MONITOR_RULES);
  }

  /** The report of the latest whole window. The first sample alone gives what needs no growth. Do not overlap calls. */
  async update(sample: Sample): Promise<HealthReport> {
    await this.#check.observe(sample);
    if (this.#latest && sample.clock - this.#latest.clock < WINDOW_MS) return this.#latest.report;
    const finished = this.#check;
    this.#check = new HealthCheck(this.#source, this.#settings, MONITOR_RULES);
    const report = await finished.report({ needsGrowth: this.#latest !== undefined });
    this.#latest = { report, clock: sample.clock };
    await this.#check.observe(sample);
    return report;
  }
}
