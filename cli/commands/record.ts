import { record, type RecordSchedule } from "../../src/analysis/record/record.ts";
import { parseInterval } from "../../src/analysis/sampling/steps.ts";
import { parseSize } from "../../src/base/size.ts";
import { printable } from "../../src/base/text/escape.ts";
import { plural } from "../../src/base/text/plural.ts";
import { parseDuration } from "../../src/base/time.ts";
import { openLiveRecording, type Rotation } from "../../src/sources/linux/live-recording.ts";
import { type Invocation, type Options, usageError } from "../command.ts";
import { remark } from "../io.ts";
import { withCaptureTarget } from "../runtime/capture-file.ts";
import { sysfsRoot } from "../source.ts";
import { chosenDevices } from "../watching.ts";

const DEFAULT_RESOURCE_INTERVAL = "10";
const DEFAULT_RESOURCE_BUDGET_PERCENT = 10;

function parseSchedule(options: Options): Omit<RecordSchedule, "signal"> {
  const duration = options.value("duration");
  const resourceInterval = options.value("resource-interval") ?? DEFAULT_RESOURCE_INTERVAL;
  return {
    interval: parseInterval(options.value("interval")),
    resourceInterval: parseDuration(resourceInterval, "--resource-interval"),
    resourceBudget: (options.integer("resource-budget", 1, 100) ?? DEFAULT_RESOURCE_BUDGET_PERCENT) / 100,
    duration: duration === undefined ? undefined : parseDuration(duration, "--duration"),
  };
}

function parseRotation(options: Options): Rotation | undefined {
  const size = options.value("max-size");
  if (size === undefined && options.has("max-files")) throw usageError("--max-files needs --max-size, such as 100MB.");
  if (size === undefined) return undefined;
  return { maxBytes: parseSize(size, "--max-size"), maxFiles: options.integer("max-files", 2) ?? Infinity };
}

export async function run({ io, options, args, rest = [] }: Invocation): Promise<void> {
  const [path, ...others] = [...args, ...rest];
  if (path === undefined || others.length > 0) {
    throw usageError("`record` takes one FILE, or - for standard output. See `rdmamon record --help`.");
  }
  const schedule = parseSchedule(options);
  const rotation = parseRotation(options);
  const sysfs = await sysfsRoot(options);
  const signal = io.interruption();
  const isWatched = io.stderr.isTerminal();
  const samples = await withCaptureTarget(io, path, options.has("overwrite"), async (target) => {
    const recording = await openLiveRecording({
      target,
      rotation,
      sysfs,
      chooseDevices: (source) => chosenDevices(source, options),
      remark: (text) => remark(io, text),
    });
    if (isWatched) remark(io, `Recording to ${printable(path)}. Stop with Ctrl-C.`);
    return record(recording, { ...schedule, signal });
  });
  if (isWatched) remark(io, `Recorded ${plural(samples, "sample")}. Try \`rdmamon check --from ${printable(path)}\`.`);
}
