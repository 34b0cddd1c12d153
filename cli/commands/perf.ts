import { type PerfJob, runPerf } from "../../src/analysis/perf/run.ts";
import { parseTarget } from "../../src/analysis/perf/target.ts";
import { parseInterval } from "../../src/analysis/sampling/steps.ts";
import { printable } from "../../src/base/text/escape.ts";
import { toJson } from "../../src/base/text/json.ts";
import { didYouMean } from "../../src/base/text/suggest.ts";
import { COUNTER_ATTRIBUTES, counterNames } from "../../src/protocol/mad/perf-counters.ts";
import { hasMadDevice } from "../../src/sources/linux/umad.ts";
import { formatReading, readingToJson } from "../../src/ui/perf/report.ts";
import { type Invocation, type Options, usageError } from "../command.ts";
import { remark } from "../io.ts";
import { portOpener, readNodeNames, requestLimits, savedSweeps } from "../mads.ts";
import { withSource } from "../source.ts";

const DEFAULT_LIMITS = { timeout: 1000, retries: 2 };

function wantedCounters(options: Options): string[] {
  const known = COUNTER_ATTRIBUTES.flatMap(counterNames);
  if (!options.has("counter")) return known;
  if (options.list("counter").length === 0) throw usageError("--counter needs a name, such as PortXmitData.");
  return options.list("counter").map((word) => {
    const name = known.find((name) => name.toLowerCase() === word.toLowerCase());
    if (name) return name;
    throw usageError(`--counter: PerfMgt has no counter "${word}".${didYouMean(word, known)}`);
  });
}

function scheduleOf(options: Options): PerfJob["schedule"] {
  if (!options.has("interval") && !options.has("count")) return undefined;
  return { interval: parseInterval(options.value("interval")), count: options.integer("count", 1) ?? Infinity };
}

async function parseJob({ io, options, args, rest = [] }: Invocation): Promise<Omit<PerfJob, "openPort">> {
  const clash = options.has("reset") && ["from", "interval", "count"].find((name) => options.has(name));
  if (clash) throw usageError(`--reset clears a live port's counters once, and does not go with --${clash}.`);
  // Standard input cannot be read a second time for its sweep.
  const files = options.values("from").filter((path) => path !== "-");
  return {
    ...requestLimits(options, DEFAULT_LIMITS),
    target: parseTarget([...args, ...rest]),
    counters: wantedCounters(options),
    resets: options.has("reset"),
    schedule: scheduleOf(options),
    basic: options.has("basic"),
    details: options.has("details"),
    gidIndex: options.integer("gid-index", 0, 255),
    names: await readNodeNames(io, options),
    savedSweep: options.has("from") ? async () => (await savedSweeps(io, files)).last : undefined,
    hasMadDevice,
    remark: (text) => remark(io, printable(text)),
    report: (reading, growth) => {
      const isJson = options.has("json");
      io.stdout.write(isJson ? `${toJson(readingToJson(reading, growth))}\n` : formatReading(reading, growth));
    },
  };
}

export async function run(invocation: Invocation): Promise<number | void> {
  if (invocation.args[0] === "serve") return (await import("./perf-serve.ts")).serve(invocation);
  const job = await parseJob(invocation);
  const isComplete = await withSource(invocation, job.schedule ? "start" : "end", (source, writer) => {
    const signal = job.schedule && invocation.io.interruption();
    return runPerf(source, { ...job, signal, openPort: portOpener(source, writer) });
  });
  return isComplete ? 0 : 1;
}
