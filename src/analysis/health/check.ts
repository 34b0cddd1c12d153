import { type SampleOptions, samplePorts } from "../counters/sample.ts";
import type { TrackedPort } from "../counters/tracker.ts";
import type { Device, Source, Stamp } from "../../sources/source.ts";
import { BlindSpots } from "./blind-spots.ts";
import { isActive, PortWatch } from "./changes.ts";
import { CounterJudge } from "./counter-judge.ts";
import type { Expectations } from "./expectations.ts";
import { compareSeverity, type HealthReport, worstOf } from "./finding.ts";
import { LinkJudge } from "./link-judge.ts";
import { ResourceJudge } from "./resource-judge.ts";
import { DEFAULT_THRESHOLDS, type Threshold } from "./thresholds.ts";

export interface HealthOptions extends Expectations, Pick<SampleOptions, "wants"> {
  thresholds?: readonly Threshold[];
}

/** Judges a window of samples. Call `observe` at each, then `report` once. */
class HealthCheck {
  readonly #wants: SampleOptions["wants"];
  readonly #watch = new PortWatch();
  readonly #links: LinkJudge;
  readonly #counters: CounterJudge;
  readonly #blindSpots: BlindSpots;
  readonly #resources: ResourceJudge;
  #start: Stamp | undefined;
  #end: Stamp | undefined;
  #ports: TrackedPort[] = [];
  #devices: Device[] = [];

  constructor({ thresholds = DEFAULT_THRESHOLDS, wants, ...expectations }: HealthOptions = {}) {
    this.#wants = wants;
    this.#links = new LinkJudge(expectations);
    this.#counters = new CounterJudge(thresholds);
    this.#blindSpots = new BlindSpots(thresholds);
    this.#resources = new ResourceJudge(thresholds);
  }

  async observe(source: Source): Promise<void> {
    const sample = await samplePorts(source, { wants: this.#wants }), { time, clock } = sample;
    const { ports, changes } = this.#watch.update(sample);
    this.#start ??= { time, clock };
    this.#end = { time, clock };
    this.#ports = ports.filter(({ port }) => port !== null);
    this.#devices = sample.devices.flatMap(({ netlink }) => netlink ?? []);
    this.#links.observe(ports, changes);
    this.#counters.observe(ports, changes, time, clock);
    this.#blindSpots.observe(sample, ports);
    await this.#resources.observe(source, this.#devices, false);
  }

  async report(source: Source): Promise<HealthReport> {
    await this.#resources.observe(source, this.#devices, true);
    const start = this.#start ?? source.now(), end = this.#end ?? start;
    const seconds = Math.round(end.clock - start.clock) / 1000;
    const findings = [
      ...this.#counters.findings(seconds),
      ...this.#links.findings(),
      ...this.#resources.findings(),
      ...this.#blindSpots.findings(),
    ].sort((a, b) => compareSeverity(a.severity, b.severity));
    const worst = worstOf(findings.map(({ severity }) => severity));
    return {
      status: worst === "note" ? "ok" : worst,
      start: start.time,
      end: end.time,
      seconds,
      ports: this.#ports.length,
      active_ports: this.#ports.filter(isActive).length,
      findings,
      not_checked: this.#ports.length > 0 ? [...this.#blindSpots.notChecked(), ...this.#resources.notChecked()] : [],
    };
  }
}

const DEFAULT_WINDOW_SECONDS = 5;
const STEP_SECONDS = 1;
/** A rest of the window as short as this is the timer's jitter, and gets no sample of its own. */
const SLACK_SECONDS = 0.05;

/** Watches `source` from where it stands for `seconds`: by default a capture to its end. */
export async function checkHealth(
  source: Source,
  { seconds, signal, ...options }: HealthOptions & { seconds?: number; signal?: AbortSignal } = {},
): Promise<HealthReport> {
  const check = new HealthCheck(options), start = source.now().clock;
  const window = seconds ?? (source.ends ? Infinity : DEFAULT_WINDOW_SECONDS);
  await check.observe(source);
  for (let left = window; left > 0 && await source.advance(Math.min(STEP_SECONDS, left), signal);) {
    left = window - (source.now().clock - start) / 1000;
    if (left < SLACK_SECONDS) left = 0;
    await check.observe(source);
  }
  return await check.report(source);
}
