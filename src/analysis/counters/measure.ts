// The three ways in which `counters` measures: a series of steps, a window, and the run of a job.
import { RdmamonError } from "../../base/errors.ts";
import type { Source } from "../../sources/source.ts";
import { sampleSteps, type Schedule } from "../sampling/steps.ts";
import type { Report } from "./report.ts";
import { inHindsight } from "./tracker.ts";
import { CounterWatch, type PortChoice } from "./watch.ts";

/** Samples on schedule, and yields after each step that read something new. The first sample is the caller's. */
async function* stepsWithNews(source: Source, watch: CounterWatch, schedule: Schedule): AsyncGenerator<void> {
  let stepsLeft = schedule.count ?? Infinity;
  for await (const { index } of sampleSteps(source, { ...schedule, count: Infinity })) {
    if (index === 0) continue;
    await watch.sample();
    if (!watch.hasNews) continue;
    yield;
    if (--stepsLeft === 0) return;
  }
}

async function startWatch(source: Source, choice: PortChoice): Promise<CounterWatch> {
  const watch = new CounterWatch(source, choice);
  await watch.sample();
  // In a capture the device may yet appear.
  if (!source.ends) await watch.requireChoice();
  return watch;
}

/** Samples all through a window, since a wrap or a reset between its two ends would go unseen. */
async function watchWindow(source: Source, watch: CounterWatch, schedule: Schedule): Promise<void> {
  for await (const _ of stepsWithNews(source, watch, schedule));
  if (schedule.signal?.aborted) await watch.sample();
}

async function summarize(watch: CounterWatch): Promise<Report> {
  await watch.requireChoice();
  const report = await watch.summary();
  if (report.regions.length > 0 || report.ports.some(({ counters }) => counters.length > 0)) return report;
  const why = report.errors.map(({ device, error }) => `${device}: ${error}`).join(" ") ||
    "A capture has them only if they were asked for, as by `rdmamon record`; some drivers have none.";
  throw new RdmamonError("not_recorded", `There are no counters to show. ${why}`);
}

/** A report of each step's growth. */
export async function* measureSeries(source: Source, choice: PortChoice, schedule: Schedule): AsyncGenerator<Report> {
  const watch = await startWatch(source, choice);
  let held: Report | undefined;
  for await (const _ of stepsWithNews(source, watch, schedule)) {
    const report = watch.step();
    if (held) yield { ...held, ports: inHindsight(held.ports, report.ports) };
    // In a capture the next reading is at hand, and may take this step back. On this host nobody wants to wait for it.
    if (source.ends) held = report;
    else yield report;
  }
  if (held) yield held;
  await watch.requireChoice();
  if (source.ends && !watch.hasGrowth) {
    throw new RdmamonError(
      "not_recorded",
      "A rate needs two readings of a counter, and the capture has none. `rdmamon record` takes them.",
    );
  }
}

/** The totals, and their growth over the schedule's duration. That is by default all of a capture, or no time at all. */
export async function measureWindow(source: Source, choice: PortChoice, schedule: Schedule): Promise<Report> {
  const watch = await startWatch(source, choice);
  await watchWindow(source, watch, { ...schedule, duration: schedule.duration ?? (source.ends ? Infinity : 0) });
  return await summarize(watch);
}

/**
 * Runs `job`, and measures until it ends. Once it has started, nothing that befalls the measuring may cut it short or
 * hide its result, so such a failure is returned in place of the report.
 */
export async function measureJob<Result>(
  source: Source,
  choice: PortChoice,
  interval: number,
  job: () => Promise<Result>,
): Promise<{ result: Result; report: Report | Error }> {
  const watch = new CounterWatch(source, choice);
  if (choice.device === undefined) {
    // A job runs even on a host without RDMA. The samples that follow meet the same error, and report it.
    await watch.sample().catch(() => {});
  } else {
    await watch.sample();
    await watch.requireChoice();
  }
  const ended = new AbortController();
  const running = job().finally(() => ended.abort());
  const measuring = watchWindow(source, watch, { interval, signal: ended.signal });
  await Promise.allSettled([running, measuring]);
  const result = await running;
  return { result, report: await measuring.then(() => summarize(watch)).catch((error: Error) => error) };
}
