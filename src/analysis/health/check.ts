// Runs the rules over a window of samples.
import type { Source } from "../../sources/source.ts";
import { PortWatch } from "../counters/port-watch.ts";
import { type SampleOptions, samplePorts } from "../counters/sample.ts";
import type { Sample } from "../counters/types.ts";
import { isActive } from "../sampling/changes.ts";
import { sampleSteps } from "../sampling/steps.ts";
import type { Finding } from "../verdict/finding.ts";
import { verdictOf } from "../verdict/verdict.ts";
import { type Baseline, readBaseline } from "./baseline.ts";
import { joinCauses } from "./causes.ts";
import { WatchWindow } from "./facts/window.ts";
import { applyOverrides, isTurnedOff } from "./overrides.ts";
import type { HealthReport } from "./report.ts";
import type { Fact, FactClass, HealthSettings, Observation, Rule, RuleResult } from "./rule.ts";
import { DEFAULT_THRESHOLDS, RULES } from "./rules.ts";

const DEFAULT_WINDOW_SECONDS = 5;
const INTERVAL_SECONDS = 1;

export const INTERRUPTED: Finding = {
  severity: "unknown",
  kind: "interrupted",
  summary: "The check was interrupted before the end of its window.",
  evidence: [],
  advice: "The other findings cover the time up to then. Run it again, with a shorter --window if need be.",
};

export interface ReportOptions {
  /** The window was cut short, so it cannot be OK. */
  wasInterrupted?: boolean;
  /** With false, ports that gave only one reading are not reported as unknown. */
  needsGrowth?: boolean;
}

/** Judges one window. Call `observe` with each sample, and then `report` once. */
export class HealthCheck {
  readonly #source: Source;
  readonly #settings: HealthSettings;
  readonly #ports = new PortWatch();
  /** A fact comes after those that it depends on. */
  readonly #facts = new Map<FactClass, Fact>();
  readonly #judges: (() => RuleResult)[];
  readonly #window: WatchWindow;
  #latest: Observation | undefined;

  constructor(source: Source, settings: Partial<HealthSettings> = {}, rules: readonly Rule[] = RULES) {
    this.#source = source;
    this.#settings = { ...settings, thresholds: settings.thresholds ?? DEFAULT_THRESHOLDS };
    this.#window = this.#fact(WatchWindow);
    // What only a rule that is turned off needs is never read.
    const isWanted = ({ kinds }: Rule): boolean =>
      Object.keys(kinds).some((kind) => !isTurnedOff(this.#settings.thresholds, kind));
    this.#judges = rules.filter(isWanted).map((rule) => this.#start(rule));
  }

  /** Makes growth start at `baseline`. Call it before the first sample. */
  async startFrom(baseline: Baseline): Promise<void> {
    const observation = { ...baseline, ...this.#observationOf(baseline.source, baseline.sample) };
    for (const fact of this.#facts.values()) await fact.baseline?.(observation);
  }

  async observe(sample: Sample): Promise<void> {
    const observation = this.#observationOf(this.#source, sample);
    this.#latest = observation;
    for (const fact of this.#facts.values()) {
      // Most facts return nothing, and an await for each would slow a long replay.
      const reading = fact.observe?.(observation);
      if (reading) await reading;
    }
  }

  async report({ wasInterrupted = false, needsGrowth = true }: ReportOptions = {}): Promise<HealthReport> {
    for (const fact of this.#facts.values()) await fact.finish?.(this.#latest!);
    const results = this.#judges.map((judge) => judge());
    const { baselineEnd, start, end, seconds, ports } = this.#window;
    const notChecked = ports.length > 0 ? results.flatMap(({ notChecked }) => notChecked ?? []) : [];
    const found = results.flatMap(({ findings }) => findings).filter(({ kind }) =>
      needsGrowth || kind !== "unmeasured"
    );
    const { status, findings, not_checked } = verdictOf(
      [...wasInterrupted ? [INTERRUPTED] : [], ...joinCauses(applyOverrides(found, this.#settings.thresholds))],
      [...notChecked, ...this.#source.gaps?.() ?? []],
    );
    return {
      status,
      host: (await this.#source.host()).hostname,
      baseline: baselineEnd?.time,
      start: start.time,
      end: end.time,
      seconds,
      ports: ports.length,
      active_ports: ports.filter(isActive).length,
      findings,
      not_checked,
    };
  }

  #observationOf(source: Source, sample: Sample): Observation {
    const isFirst = !this.#latest;
    const { ports, changes } = this.#ports.update(sample);
    const devices = sample.devices.flatMap(({ netlink }) => netlink ?? []);
    // A port that a baseline lacks may only have been left out of it.
    const certain = isFirst ? changes.filter(({ kind }) => kind !== "added") : changes;
    return { source, sample, ports, changes: certain, devices, isFirst };
  }

  #start(rule: Rule): () => RuleResult {
    const facts = Object.fromEntries(Object.entries(rule.facts).map(([name, type]) => [name, this.#fact(type)]));
    return () => rule.judge(facts, this.#settings);
  }

  #fact<Instance extends Fact>(type: FactClass<Instance>): Instance {
    if (!this.#facts.has(type)) {
      this.#facts.set(type, new type({ settings: this.#settings, fact: (other) => this.#fact(other) }));
    }
    return this.#facts.get(type) as Instance;
  }
}

export interface HealthOptions extends Partial<HealthSettings>, Pick<SampleOptions, "wants"> {
  /** The length of the window. By default a capture is watched to its end. */
  seconds?: number;
  /** An earlier capture of the same host, standing at its end. Growth is judged from there. */
  baseline?: Source;
  signal?: AbortSignal;
  /** Is told of each sample that is judged. */
  onSample?(sample: Sample): void;
}

/** Watches `source` from where it stands, and judges what it saw. */
export async function checkHealth(source: Source, options: HealthOptions = {}): Promise<HealthReport> {
  const { seconds, signal, wants, baseline, onSample, ...settings } = options;
  const check = new HealthCheck(source, settings);
  const duration = seconds ?? (source.ends ? Infinity : DEFAULT_WINDOW_SECONDS);
  for await (const { index } of sampleSteps(source, { interval: INTERVAL_SECONDS, duration, signal })) {
    const sample = await samplePorts(source, { wants });
    if (index === 0 && baseline) await check.startFrom(await readBaseline(baseline, source, sample, wants));
    await check.observe(sample);
    onSample?.(sample);
  }
  return await check.report({ wasInterrupted: signal?.aborted });
}
