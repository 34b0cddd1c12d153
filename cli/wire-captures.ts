// Turns the options of `check --from` into a reading of the wire captures among its files.
import { parseTimeOption } from "../src/analysis/flows/report.ts";
import type { Threshold } from "../src/analysis/health/thresholds.ts";
import { WireCaptures, type WireOptions } from "../src/analysis/health/wire-captures.ts";
import { parseDuration } from "../src/base/time.ts";
import type { Invocation, Options } from "./command.ts";
import { expandFolders, partAt } from "./replay.ts";

const HOST_OPTIONS = ["expect-ports", "expect-rate", "device", "baseline", "host", "write", "sysfs"];

function timesOf(options: Options): Pick<WireOptions, "since" | "until"> {
  const since = parseTimeOption(options.value("since"), "--since");
  const window = options.value("window");
  if (options.has("at") || window === undefined) return { since, until: parseTimeOption(options.value("at"), "--at") };
  const { nanoseconds = 0n, isOffset = true } = since ?? {};
  const length = BigInt(Math.round(parseDuration(window, "--window") * 1e9));
  return { since, until: { nanoseconds: nanoseconds + length, isOffset } };
}

export async function readWireCaptures(
  { io, options }: Invocation,
  thresholds: readonly Threshold[],
): Promise<WireCaptures> {
  const parts = (await expandFolders(options.values("from"))).map(({ path }) => partAt(io, path, true));
  const needsHost = HOST_OPTIONS.some((name) => options.has(name));
  return await WireCaptures.read(parts, { ...timesOf(options), thresholds, needsHost, signal: io.interruption() });
}
