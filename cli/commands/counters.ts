import { csvHeader, reportAsCsv, reportAsObject } from "../../src/ui/counters/data.ts";
import type { Report } from "../../src/analysis/counters/report.ts";
import { reportAsText, stepAsText, type TextOptions } from "../../src/ui/counters/text.ts";
import { parseTarget, selectDevices } from "../../src/analysis/counters/select.ts";
import { measureJob, measureSeries, measureWindow } from "../../src/analysis/counters/measure.ts";
import type { PortChoice } from "../../src/analysis/counters/watch.ts";
import { parseInterval, type Schedule } from "../../src/analysis/sampling/steps.ts";
import type { Source } from "../../src/sources/source.ts";
import { printable } from "../../src/base/text/escape.ts";
import { toJson } from "../../src/base/text/json.ts";
import { parseDuration } from "../../src/base/time.ts";
import { type Invocation, type Options, usageError } from "../command.ts";
import { ClosedPipe, remark } from "../io.ts";
import { withSource } from "../source.ts";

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

function scheduleOf(options: Options): Schedule {
  const duration = options.has("duration") ? parseDuration(options.value("duration")!, "--duration") : undefined;
  if (duration === 0) throw usageError("--duration must be more than zero.");
  return { interval: parseInterval(options.value("interval")), count: options.integer("count", 1), duration };
}

function printer({ io, options }: Invocation, show: TextOptions["show"]): Print {
  const explain = options.has("explain");
  const text: TextOptions = { explain, show: options.has("all") ? "all" : show };
  let header = csvHeader(explain);
  let told: string[] = [];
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

/** Returns the job's exit code, whatever became of the measuring. */
async function runMeasured(
  invocation: Invocation,
  source: Source,
  choice: PortChoice,
  interval: number,
): Promise<number> {
  const { io, rest } = invocation;
  const { runJob } = await import("../job.ts");
  const { result, report } = await measureJob(source, choice, interval, () => runJob(io, rest!));
  try {
    if (report instanceof Error) throw report;
    printer(invocation, "grew")(report);
  } catch (error) {
    if (!(error instanceof ClosedPipe)) remark(io, printable((error as Error).message));
  }
  return result;
}

export function run(invocation: Invocation): Promise<number | void> {
  checkUsage(invocation);
  const { io, options, args, rest } = invocation;
  const schedule = scheduleOf(options);
  const target = args.length > 0 ? parseTarget(args[0]) : undefined;
  return withSource<number | void>(invocation, "start", async (source) => {
    const { wants } = await selectDevices(source, target ? [target.device] : [], options.list("exclude"));
    const choice = { ...target, wants };
    if (rest) return runMeasured(invocation, source, choice, schedule.interval);
    if (options.has("interval") || options.has("count")) {
      const print = printer(invocation, "grew");
      for await (const report of measureSeries(source, choice, { ...schedule, signal: io.interruption() })) {
        print(report);
      }
      return;
    }
    // Ctrl-C ends a live window early, with a report. The totals of half a capture would only mislead.
    const signal = options.has("duration") && !source.ends ? io.interruption() : undefined;
    const print = printer(invocation, options.has("duration") ? "grew" : "in use");
    print(await measureWindow(source, choice, { ...schedule, signal }));
  });
}
