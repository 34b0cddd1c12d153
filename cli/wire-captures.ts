// Turns the options of `check --from` into a reading of the wire captures among its files.
import { WireCaptures, type WireOptions } from "../src/analysis/health/wire-captures.ts";
import type { Invocation } from "./command.ts";
import { expandFolders, partAt } from "./replay.ts";

const HOST_OPTIONS = ["expect-ports", "expect-rate", "device", "baseline", "host", "write", "sysfs"];

export async function readWireCaptures(
  { io, options }: Invocation,
  { thresholds, seconds }: Pick<WireOptions, "thresholds" | "seconds">,
): Promise<WireCaptures> {
  const parts = (await expandFolders(options.values("from"))).map(({ path }) => partAt(io, path, true));
  const needsHost = HOST_OPTIONS.some((name) => options.has(name));
  return await WireCaptures.read(parts, {
    since: options.value("since"),
    at: options.value("at"),
    seconds,
    thresholds,
    needsHost,
    signal: io.interruption(),
  });
}
