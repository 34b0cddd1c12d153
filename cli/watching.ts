// The options that `ps`, `top` and `check` share.
import { type DeviceFilter, requireDevices } from "../src/analysis/counters/select.ts";
import type { Source } from "../src/sources/source.ts";
import { parseInterval } from "../src/analysis/sampling/steps.ts";
import { type Invocation, type Options, usageError } from "./command.ts";

export function refuseArguments(command: string, { args, rest = [] }: Invocation): void {
  const [word] = [...args, ...rest];
  if (word === undefined) return;
  throw usageError(
    `\`${command}\` takes no "${word}". Choose devices with --device NAMES, or a capture with --from FILE.`,
  );
}

export function pacing(options: Options): { seconds: number; count: number } {
  const seconds = parseInterval(options.value("interval"));
  return { seconds, count: options.integer("count", 1) ?? Infinity };
}

/** The devices that --device and --exclude leave. A plain name that matches none is taken for a slip. */
export function chosenDevices(source: Source, options: Options): Promise<DeviceFilter> {
  return requireDevices(source, options.list("device"), options.list("exclude"));
}
