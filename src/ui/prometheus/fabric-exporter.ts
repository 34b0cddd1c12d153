// Answers scrapes from the latest sweep of a fabric.
import { type JudgeOptions, judgeSweep } from "../../analysis/fabric/judge.ts";
import type { Sweep } from "../../analysis/fabric/model.ts";
import { sleep } from "../../base/sleep.ts";
import { orTimeout, type Scrape } from "./exporter.ts";
import { Exposition } from "./exposition.ts";
import { FabricSeries } from "./fabric-series.ts";
import { METRICS } from "./metrics.ts";

/** Gives the next sweep, and the one to measure growth from if it brings its own, as a capture can. */
export type NextSweep = (signal?: AbortSignal) => Promise<{ first?: Sweep; last: Sweep }>;

type Judging = Pick<JudgeOptions, "names" | "thresholds">;

function withOutcome(text: string, failure?: Error): Scrape {
  const out = new Exposition();
  out.add(METRICS.fabric_sweep_success, "", failure === undefined);
  return { text: text + out.text(), failure, problems: [] };
}

export class FabricExporter {
  readonly #next: NextSweep;
  readonly #judging: Judging;
  readonly #series: FabricSeries = new FabricSeries();
  #previous: Sweep | undefined;
  #latest: Scrape | undefined;
  #running: Promise<Scrape> | undefined;

  constructor(next: NextSweep, judging: Judging = {}) {
    this.#next = next;
    this.#judging = judging;
  }

  /** After a failure there are no series of links, since old values would pass for a quiet fabric. */
  sweep(signal?: AbortSignal): Promise<Scrape> {
    return this.#running = this.#sweep(signal);
  }

  async #sweep(signal?: AbortSignal): Promise<Scrape> {
    try {
      const { first = this.#previous, last } = await this.#next(signal);
      this.#previous = last;
      this.#latest = withOutcome(this.#series.text(judgeSweep(last, { ...this.#judging, first })));
    } catch (error) {
      this.#latest = withOutcome("", error as Error);
    }
    return this.#latest;
  }

  /** While `work` lasts, starts a sweep every `interval` seconds, but rests for at least as long as the last one took. */
  async sweepDuring(work: () => Promise<void>, interval: number, onSweep: (scrape: Scrape) => void): Promise<void> {
    const stop = new AbortController();
    await Promise.all([this.#keepSweeping(interval, onSweep, stop.signal), work().finally(() => stop.abort())]);
  }

  async #keepSweeping(interval: number, onSweep: (scrape: Scrape) => void, signal: AbortSignal): Promise<void> {
    while (!signal.aborted) {
      const started = performance.now();
      const scrape = await this.sweep(signal);
      if (signal.aborted) return;
      onSweep(scrape);
      const took = performance.now() - started;
      await sleep(Math.max(interval * 1000 - took, took), signal);
    }
  }

  /** Sends nothing. Only before the first sweep has ended does it wait, for at most `seconds`. */
  async text(seconds: number): Promise<string> {
    if (!this.#latest && this.#running) await orTimeout(this.#running, seconds);
    return this.#latest?.text ?? "";
  }
}
