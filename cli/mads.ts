// What the commands that send MADs share: `perf`, `fabric` and `export --fabric`.
import type { SavedSweeps, SweepChoice } from "../src/analysis/fabric/capture.ts";
import { NO_NAMES, type NodeNames, parseNodeNameMap } from "../src/analysis/fabric/names.ts";
import { parseCaptureTime, parseDuration } from "../src/base/time.ts";
import { openMadPort } from "../src/sources/linux/umad.ts";
import type { RequestLimits } from "../src/sources/mad-client.ts";
import type { MadPortOpener } from "../src/sources/mad-port.ts";
import { savedPort } from "../src/sources/recording/saved-mad-port.ts";
import type { RecordingWriter } from "../src/sources/recording/writer.ts";
import type { Source } from "../src/sources/source.ts";
import { type Options, usageError } from "./command.ts";
import type { Io } from "./io.ts";
import { readTextInput } from "./text-input.ts";

const MAX_TIMEOUT_SECONDS = 600;
const MAX_IN_FLIGHT = 256;
const MAX_NAME_MAP_BYTES = 16 << 20;

/** From --timeout, --retries and --in-flight. */
export function requestLimits(options: Options, defaults: RequestLimits): RequestLimits {
  const text = options.value("timeout");
  const seconds = text === undefined ? defaults.timeout / 1000 : parseDuration(text, "--timeout");
  if (seconds < 0.001 || seconds > MAX_TIMEOUT_SECONDS) {
    throw usageError(`--timeout must be at least 1ms and at most ${MAX_TIMEOUT_SECONDS}s.`);
  }
  return {
    timeout: Math.round(seconds * 1000),
    retries: options.integer("retries", 0, 100) ?? defaults.retries,
    maxInFlight: options.integer("in-flight", 1, MAX_IN_FLIGHT),
  };
}

/** With --write, `writer` saves the MADs of the ports that it opens. */
export function portOpener(source: Source, writer: RecordingWriter | undefined): MadPortOpener {
  if (!writer) return openMadPort;
  return (device, number) =>
    savedPort(openMadPort(device, number), { now: () => source.now(), save: (packet) => writer.infiniband(packet) });
}

/** From --node-name-map. */
export async function readNodeNames(io: Io, options: Options): Promise<NodeNames> {
  const path = options.value("node-name-map");
  if (path === undefined) return NO_NAMES;
  const tooLarge = `${path} is over 16 MiB, too large for a node name map. Check the path.`;
  const text = await readTextInput(io, path, MAX_NAME_MAP_BYTES, tooLarge);
  return parseNodeNameMap(text, path === "-" ? "standard input" : path);
}

/** From --since and --at. */
export function sweepTimes(options: Options): SweepChoice {
  const [since, at] = ["since", "at"].map((name) =>
    options.has(name) ? parseCaptureTime(options.value(name)!, `--${name}`) : undefined
  );
  return { since, at };
}

/** The sweeps in the files and folders at `paths`. `host` chooses among files that were written on several. */
export async function savedSweeps(
  io: Io,
  paths: readonly string[],
  choice?: SweepChoice,
  host?: string,
): Promise<SavedSweeps> {
  const [{ chooseSweeps }, { partsAt, probePaths }, { planParts }] = await Promise.all([
    import("../src/analysis/fabric/capture.ts"),
    import("./replay.ts"),
    import("../src/sources/replay/parts.ts"),
  ]);
  if (paths.length === 0) return chooseSweeps([]);
  const found = host === undefined ? await partsAt(io, paths, true) : await probePaths(io, paths);
  const parts = "read" in found ? [found] : planParts(found, host, "start").parts;
  return chooseSweeps(parts.map((part) => part.read()), choice);
}
