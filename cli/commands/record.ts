import { statSync } from "node:fs";
import { hasCode } from "../../src/base/errors.ts";
import { LiveHost } from "../../src/sources/linux/host.ts";
import { RecordingWriter } from "../../src/sources/recording/writer.ts";
import { Survey } from "../../src/sources/recording/survey.ts";
import { printable } from "../../src/base/text/escape.ts";
import { plural } from "../../src/base/text/plural.ts";
import { parseSize } from "../../src/base/size.ts";
import { parseDuration } from "../../src/base/time.ts";
import { type Invocation, type Options, usageError } from "../command.ts";
import { type Io, remark } from "../io.ts";
import { RotatingFile } from "../runtime/rotation.ts";
import { sysfsRoot } from "../source.ts";

const SHORTEST_INTERVAL_SECONDS = 0.01;

interface Plan {
  interval: number;
  resourceInterval: number;
  duration: number;
  mostBytes: number;
  mostFiles: number;
}

function planOf(options: Options, path: string): Plan {
  const seconds = (name: string, otherwise: number): number =>
    options.has(name) ? parseDuration(options.value(name)!, `--${name}`) : otherwise;
  const interval = seconds("interval", 1), size = options.value("max-size");
  if (interval < SHORTEST_INTERVAL_SECONDS) throw usageError("--interval must be 10ms or more.");
  if (size === undefined && options.has("max-files")) throw usageError("--max-files needs --max-size, such as 100MB.");
  if (size !== undefined && (path === "-" || statSync(path, { throwIfNoEntry: false })?.isFile() === false)) {
    throw usageError("--max-size starts new files, so it needs the name of a plain file.");
  }
  return {
    interval,
    resourceInterval: seconds("resource-interval", 10),
    duration: seconds("duration", Infinity),
    mostBytes: size === undefined ? Infinity : parseSize(size, "--max-size"),
    mostFiles: size === undefined ? 1 : options.integer("max-files", 2) ?? Infinity,
  };
}

/** Fails where there is nothing to record, before a file is made or replaced. */
async function checkHost(io: Io, sysfs: string | undefined): Promise<void> {
  const host = new LiveHost({ sysfs });
  try {
    await host.devices();
    for (const text of host.remarks()) remark(io, text);
  } catch (error) {
    if (!hasCode(error, "unavailable") || (await host.sysfsDevices().catch(() => [])).length === 0) throw error;
    remark(io, `Recording only sysfs. ${error.message}`);
  } finally {
    await host.close();
  }
}

/** Returns the number of samples. */
async function record(
  host: LiveHost,
  recorder: RecordingWriter,
  file: RotatingFile,
  plan: Plan,
  stop: AbortSignal,
): Promise<number> {
  const survey = new Survey(host, plan.resourceInterval);
  await host.watchEvents();
  const end = host.now().clock + plan.duration * 1000;
  for (let samples = 1;; samples++) {
    const left = (end - host.now().clock) / 1000;
    if (file.size() >= plan.mostBytes) {
      const about = await host.host();
      recorder.flush();
      file.rotate();
      recorder.start(host.now(), about);
      survey.restart();
    }
    await survey.sample(plan.interval);
    const isLast = left < Math.min(plan.interval, plan.duration) / 2 || left <= 0;
    if (isLast || !await host.advance(Math.min(plan.interval, left), stop)) return samples;
  }
}

export async function run({ io, options, args, rest = [] }: Invocation): Promise<void> {
  const [path, ...others] = [...args, ...rest];
  if (path === undefined || others.length > 0) {
    throw usageError("`record` takes one FILE, or - for standard output. See `rdmamon record --help`.");
  }
  const plan = planOf(options, path), sysfs = await sysfsRoot(options), stop = io.interruption();
  await checkHost(io, sysfs);
  const file = new RotatingFile(io, path, options.has("overwrite"), plan.mostFiles);
  const recorder = new RecordingWriter((blocks) => file.write(blocks), true), host = new LiveHost({ sysfs }, recorder);
  const isWatched = io.stderr.isTerminal();
  if (isWatched) remark(io, `Recording to ${printable(path)}. Stop with Ctrl-C.`);
  const samples = await record(host, recorder, file, plan, stop).finally(() => host.close()).finally(() =>
    file.close()
  );
  if (isWatched) remark(io, `Recorded ${plural(samples, "sample")}. Try \`rdmamon check --from ${printable(path)}\`.`);
}
