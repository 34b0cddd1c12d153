// `export --fabric`: where the sweeps come from, and how often.
import { SWEEP_LIMITS } from "../../src/analysis/fabric/sweep.ts";
import { watchFabric } from "../../src/analysis/fabric/watch.ts";
import type { Threshold } from "../../src/analysis/health/thresholds.ts";
import { parseLocalPort } from "../../src/analysis/perf/target.ts";
import { parseDuration } from "../../src/base/time.ts";
import type { RecordingWriter } from "../../src/sources/recording/writer.ts";
import type { Source } from "../../src/sources/source.ts";
import { FabricExporter } from "../../src/ui/prometheus/fabric-exporter.ts";
import { type Invocation, type Options, usageError } from "../command.ts";
import { portOpener, readNodeNames, savedSweeps, sweepTimes } from "../mads.ts";

const MIN_INTERVAL_SECONDS = 1;
const MAX_INTERVAL_SECONDS = 86_400;

export function sweepInterval(options: Options): number {
  const seconds = parseDuration(options.value("sweep-interval") ?? "60", "--sweep-interval");
  if (seconds >= MIN_INTERVAL_SECONDS && seconds <= MAX_INTERVAL_SECONDS) return seconds;
  throw usageError("--sweep-interval must be at least 1s and at most 24h.");
}

/** Each sweep opens the port anew, so that it survives a reload of the driver. */
export async function liveFabric(
  { io, options }: Invocation,
  thresholds: readonly Threshold[] | undefined,
  source: Source,
  writer: RecordingWriter | undefined,
): Promise<FabricExporter> {
  const local = options.has("sweep-port") ? parseLocalPort(options.value("sweep-port")!) : {};
  const open = portOpener(source, writer);
  return new FabricExporter(
    (signal) => watchFabric(source, open(local.device, local.number), { ...SWEEP_LIMITS, signal }),
    { names: await readNodeNames(io, options), thresholds },
  );
}

export async function savedFabric(
  { io, options }: Invocation,
  thresholds: readonly Threshold[] | undefined,
): Promise<FabricExporter> {
  const other = ["write", "sysfs", "sweep-port", "sweep-interval"].find((name) => options.has(name));
  if (other) throw usageError(`--${other} is for this host, and --from for a capture. Leave out one of them.`);
  const names = await readNodeNames(io, options);
  const sweeps = await savedSweeps(io, options.values("from"), sweepTimes(options), options.value("host"));
  if (sweeps.damage) throw sweeps.damage;
  return new FabricExporter(() => Promise.resolve(sweeps), { names, thresholds });
}
