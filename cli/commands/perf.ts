import { hasCode } from "../../src/base/errors.ts";
import { openMadPort } from "../../src/sources/linux/umad.ts";
import {
  COUNTER_ATTRIBUTES,
  counterNames,
  type Growth,
  growthBetween,
  type PerfReading,
} from "../../src/analysis/perf/reading.ts";
import { formatReading, readingToJson } from "../../src/ui/perf/report.ts";
import { savedPort } from "../../src/sources/recording/saved-mad-port.ts";
import { PerfSession, readCaptured, type Settings } from "../../src/analysis/perf/session.ts";
import type { Source } from "../../src/sources/source.ts";
import { printable } from "../../src/base/text/escape.ts";
import { toJson } from "../../src/base/text/json.ts";
import { plural } from "../../src/base/text/plural.ts";
import { didYouMean } from "../../src/base/text/suggest.ts";
import { parseDuration } from "../../src/base/time.ts";
import { type Invocation, type Options, usageError } from "../command.ts";
import { type Io, remark } from "../io.ts";
import { withSource } from "../source.ts";
import { parseTarget } from "./perf-target.ts";

type Read = () => Promise<PerfReading[]>;
type Print = (reading: PerfReading, growth?: Map<string, Growth>) => void;

interface Timing {
  interval: number;
  count: number;
}

const LONGEST_TIMEOUT_SECONDS = 600;

function seconds(options: Options, name: string, most: number = Infinity): number {
  const value = parseDuration(options.value(name) ?? "1", `--${name}`);
  if (value >= 0.001 && value <= most) return value;
  throw usageError(`--${name} must be at least 1ms${most < Infinity ? ` and at most ${most}s` : ""}.`);
}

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

function settingsOf(options: Options): Settings {
  return {
    basic: options.has("basic"),
    details: options.has("details"),
    gidIndex: options.integer("gid-index", 0, 255),
    timeout: Math.round(seconds(options, "timeout", LONGEST_TIMEOUT_SECONDS) * 1000),
    retries: options.integer("retries", 0, 100) ?? 2,
    allowsSysfs: !options.has("reset"),
  };
}

function timingOf(options: Options): Timing | undefined {
  if (!options.has("interval") && !options.has("count")) return undefined;
  return { interval: seconds(options, "interval"), count: options.integer("count", 1) ?? Infinity };
}

function printer({ io, options }: Invocation, wanted: readonly string[]): Print {
  return (whole, allGrowth) => {
    const only = <Value>(map: Map<string, Value>): Map<string, Value> =>
      new Map([...map].filter(([name]) => wanted.includes(name)));
    const reading = { ...whole, counters: only(whole.counters) }, growth = allGrowth && only(allGrowth);
    if (reading.counters.size === 0) {
      remark(io, `${printable(whole.address)} shows none of those counters. Some need --details.`);
    }
    io.stdout.write(
      options.has("json") ? `${toJson(readingToJson(reading, growth))}\n` : formatReading(reading, growth),
    );
  };
}

/** Prints each port that was read again. A sample without an answer is skipped, and makes the exit code 1. */
async function watch(io: Io, source: Source, { interval, count }: Timing, read: Read, print: Print): Promise<number> {
  const signal = io.interruption(), latest = new Map<string, PerfReading>();
  let reports = 0, code = 0, isFirst = true;
  do {
    const readings = await read().catch((error) => {
      if (signal.aborted || hasCode(error, "not_recorded")) return [];
      if (isFirst || !hasCode(error, "timeout", "kernel", "unavailable")) throw error;
      remark(io, printable(error.message));
      code = 1;
      reports++;
      return [];
    });
    const changes = readings.flatMap((reading) => {
      const key = `${reading.address} ${reading.port}`, previous = latest.get(key);
      const growth = previous && growthBetween(previous, reading);
      latest.set(key, reading);
      return growth?.size ? [{ reading, growth }] : [];
    });
    for (const { reading, growth } of changes) print(reading, growth);
    if (changes.length > 0) reports++;
    isFirst = false;
  } while (reports < count && await source.advance(interval, signal));
  if (reports > 0 || !source.ends) return code;
  throw usageError("The capture has no two readings of one counter, so it gives no rate. Leave out --interval.");
}

export async function run(invocation: Invocation): Promise<number | void> {
  const { io, options, args, rest = [] } = invocation;
  if (args[0] === "serve") return (await import("./perf-serve.ts")).serve(invocation);
  const target = parseTarget([...args, ...rest]), wanted = wantedCounters(options), print = printer(invocation, wanted);
  const timing = timingOf(options), settings = settingsOf(options);
  const clash = options.has("reset") && ["from", "interval", "count"].find((name) => options.has(name));
  if (clash) throw usageError(`--reset clears a live port's counters once, and does not go with --${clash}.`);
  const show = async (source: Source, read: Read): Promise<number | void> =>
    timing ? watch(io, source, timing, read, print) : (await read()).forEach((reading) => print(reading));

  return await withSource(invocation, timing ? "start" : "end", async (source, recorder) => {
    if (options.has("from")) return show(source, () => readCaptured(source, target, settings.basic));
    const session = new PerfSession(source, {
      ...target,
      ...settings,
      signal: timing && io.interruption(),
      openPort: (device, number) => {
        const port = openMadPort(device, number);
        return recorder ? savedPort(port, (bytes) => recorder.infiniband({ stamp: source.now(), bytes })) : port;
      },
      remark: (text) => remark(io, printable(text)),
    });
    try {
      if (!options.has("reset")) return await show(source, async () => [await session.read()]);
      const reading = await session.read(), names = wanted.filter((name) => reading.counters.has(name));
      print(reading);
      await session.reset(names);
      remark(io, `Reset ${plural(new Set(names).size, "counter")} of ${reading.address} port ${reading.port}.`);
    } finally {
      session.close();
    }
  });
}
