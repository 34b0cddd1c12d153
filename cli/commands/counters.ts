import { csvHeader, reportAsCsv, reportAsObject } from "../../src/ui/counters/data.ts";
import type { Report } from "../../src/ui/counters/report.ts";
import { reportAsText, stepAsText, type TextOptions } from "../../src/ui/counters/text.ts";
import { deviceFilter, followingRenames, parseTarget } from "../../src/analysis/counters/select.ts";
import { type Choice, CounterWatch } from "../../src/analysis/counters/watch.ts";
import { RdmamonError } from "../../src/base/errors.ts";
import type { Source } from "../../src/sources/source.ts";
import { printable } from "../../src/base/text/escape.ts";
import { toJson } from "../../src/base/text/json.ts";
import { parseDuration } from "../../src/base/time.ts";
import { type Invocation, type Options, usageError } from "../command.ts";
import { ClosedPipe, type Io, remark } from "../io.ts";
import { withSource } from "../source.ts";

interface Timing {
  interval: number;
  count: number;
  duration: number;
}

type Print = (report: Report) => void;

function checkUsage({ options, args, rest }: Invocation): void {
  const refuse = (why: string): never => {
    throw usageError(`${why} See \`rdmamon counters --help\`.`);
  };
  if (args.length > 1) refuse("`counters` takes one DEV or DEV/PORT; a command to run comes after --.");
  if (options.has("json") && options.has("csv")) refuse("Give -j or --csv, not both.");
  if (rest && !rest[0]) refuse("There is no command after --.");
  const clash = rest && ["from", "count", "duration"].find((name) => options.has(name));
  if (clash) refuse(`--${clash} does not go with a command to run.`);
}

function timingOf(options: Options): Timing {
  const seconds = (name: string, otherwise: number): number => {
    const value = options.has(name) ? parseDuration(options.value(name)!, `--${name}`) : otherwise;
    if (value === 0) throw usageError(`--${name} must be more than zero.`);
    return value;
  };
  const count = options.integer("count", 1) ?? Infinity;
  return { interval: seconds("interval", 1), count, duration: seconds("duration", Infinity) };
}

function choiceOf({ options, args: [word] }: Invocation): Choice {
  const target = word === undefined ? undefined : parseTarget(word);
  return { ...target, wants: followingRenames(deviceFilter(target ? [target.device] : [], options.list("exclude"))) };
}

function printer({ io, options }: Invocation, show: TextOptions["show"]): Print {
  const explain = options.has("explain"), text: TextOptions = { explain, show: options.has("all") ? "all" : show };
  let header = csvHeader(explain), told: string[] = [];
  return (report) => {
    if (options.has("json")) {
      io.stdout.write(`${toJson(reportAsObject(report, explain), options.has("pretty") ? 2 : 0)}\n`);
    } else if (options.has("csv")) io.stdout.write(header + reportAsCsv(report, explain));
    else io.stdout.write(report.span?.of === "last" ? stepAsText(report, text) : reportAsText(report, text));
    header = "";
    const errors = report.errors.map(({ device, error }) => printable(`${device}: ${error}`));
    for (const error of errors) if (!told.includes(error)) remark(io, error);
    told = errors;
  };
}

/** Takes a sample at each step until a limit is reached, the source ends or `signal` aborts. */
async function* steps(
  source: Source,
  watch: CounterWatch,
  timing: Timing,
  signal?: AbortSignal,
): AsyncGenerator<number> {
  // A timer can fire a little early, and the crumb that is left is not worth a step.
  const isOver = (): boolean => timing.duration - watch.seconds < Math.min(timing.interval, timing.duration) / 20;
  for (let step = 1; step <= timing.count && !isOver();) {
    if (!await source.advance(Math.min(timing.interval, timing.duration - watch.seconds), signal)) return;
    await watch.sample();
    if (watch.hasNews) yield step++;
  }
}

async function printSeries(io: Io, source: Source, watch: CounterWatch, timing: Timing, print: Print): Promise<void> {
  for await (const _ of steps(source, watch, timing, io.interruption())) print(watch.step());
  await watch.requireChoice();
  if (source.ends && !watch.hasGrowth) {
    throw new RdmamonError(
      "not_recorded",
      "A rate needs two readings of a counter, and the capture has none. `rdmamon record` takes them.",
    );
  }
}

/** Samples all through a window, since a wrap or a reset between its two ends would go unseen. */
async function watchUntil(
  signal: AbortSignal | undefined,
  source: Source,
  watch: CounterWatch,
  timing: Timing,
): Promise<void> {
  for await (const _ of steps(source, watch, timing, signal));
  if (signal?.aborted) await watch.sample();
}

async function printSummary(watch: CounterWatch, print: Print): Promise<void> {
  await watch.requireChoice();
  const report = await watch.summary();
  if (report.regions.length === 0 && report.ports.every(({ counters }) => counters.length === 0)) {
    const why = report.errors.map(({ device, error }) => `${device}: ${error}`).join(" ") ||
      "A capture has them only if they were asked for, as by `rdmamon record`; some drivers have none.";
    throw new RdmamonError("not_recorded", `There are no counters to show. ${why}`);
  }
  print(report);
}

/** Once the job has started, nothing that befalls the measuring may cut it short or hide its exit code. */
async function measureJob(
  invocation: Invocation,
  source: Source,
  watch: CounterWatch,
  timing: Timing,
): Promise<number> {
  const { runJob } = await import("../job.ts");
  const ended = new AbortController();
  const job = runJob(invocation.io, invocation.rest!).finally(() => ended.abort());
  const measuring = watchUntil(ended.signal, source, watch, timing);
  const [outcome] = await Promise.allSettled([job, measuring]);
  if (outcome.status === "rejected") throw outcome.reason;
  try {
    await measuring;
    await printSummary(watch, printer(invocation, "grew"));
  } catch (error) {
    if (!(error instanceof ClosedPipe)) remark(invocation.io, printable((error as Error).message));
  }
  return outcome.value;
}

export function run(invocation: Invocation): Promise<number | void> {
  checkUsage(invocation);
  const { io, options, rest } = invocation, timing = timingOf(options), choice = choiceOf(invocation);
  return withSource<number | void>(invocation, "start", async (source) => {
    const watch = new CounterWatch(source, choice);
    const start = async (): Promise<void> => {
      await watch.sample();
      // In a capture the device may yet appear.
      if (!source.ends) await watch.requireChoice();
    };
    if (rest) {
      // A job runs even on a host without RDMA, unless it was to be measured on a device that is not there.
      await (choice.device === undefined ? watch.sample().catch(() => {}) : start());
      return measureJob(invocation, source, watch, timing);
    }
    await start();
    if (options.has("interval") || options.has("count")) {
      return printSeries(io, source, watch, timing, printer(invocation, "grew"));
    }
    if (source.ends) await watchUntil(undefined, source, watch, timing);
    else if (options.has("duration")) await watchUntil(io.interruption(), source, watch, timing);
    await printSummary(watch, printer(invocation, options.has("duration") ? "grew" : "in use"));
  });
}
