// Reads the wire captures among the files of `check --from`, before the others are replayed as a host.
import { type FlowAnalysis, readFlows, type ReadOptions } from "../../src/analysis/flows/analysis.ts";
import { parseTimeOption } from "../../src/analysis/flows/report.ts";
import { judgeWire, type WireResult } from "../../src/analysis/health/wire.ts";
import { hasCode, RdmamonError } from "../../src/base/errors.ts";
import { parseDuration } from "../../src/base/time.ts";
import { rereadable } from "../../src/capture/rereadable.ts";
import { NETLINK_RDMA } from "../../src/protocol/schema/netlink.ts";
import { type Invocation, type Options } from "../command.ts";
import { openInput } from "../input.ts";
import { withProgress } from "../progress.ts";
import { expandFolders, kindOf } from "../replay.ts";

export interface WireCaptures {
  results: WireResult[];
  damage?: RdmamonError;
  /** How to replay the host. Undefined where the files hold nothing but the wire. */
  host?: Invocation;
}

/** They ask about a host, so a capture that shows none must fail rather than pass. */
const HOST_OPTIONS = ["expect-ports", "expect-rate", "device", "baseline", "host", "write", "sysfs"];

function asksAboutHost(options: Options): boolean {
  return HOST_OPTIONS.some((name) => options.has(name));
}

function timesOf(options: Options): ReadOptions {
  const since = parseTimeOption(options.value("since"), "--since");
  const window = options.value("window");
  if (options.has("at") || window === undefined) return { since, until: parseTimeOption(options.value("at"), "--at") };
  const { nanoseconds = 0n, isOffset = true } = since ?? {};
  return {
    since,
    until: { nanoseconds: nanoseconds + BigInt(Math.round(parseDuration(window, "--window") * 1e9)), isOffset },
  };
}

/** Netlink, or MADs that can be PerfMgt's readings of a port. */
function mayShowHost({ totals }: FlowAnalysis): boolean {
  return totals.mads.count > 0 || totals.families.some(({ id }) => id === NETLINK_RDMA);
}

/** A stream can be read only once. It is kept until it shows what it is, and replayed from there if it is a host's. */
async function readStream(invocation: Invocation, path: string): Promise<WireCaptures> {
  const { io, options } = invocation;
  const stream = rereadable(openInput(io, path));
  const analysis = await readFlows(stream.first(), {
    ...timesOf(options),
    shouldStop: ({ hasTraffic, hasNotes, hasDevices }) => !hasTraffic && (hasNotes || hasDevices),
  });
  const result = judgeWire(analysis);
  const again = stream.again();
  const wire = { results: result ? [result] : [], damage: analysis.damage };
  if (result && !mayShowHost(analysis) && !asksAboutHost(options)) return wire;
  if (again) {
    return {
      ...wire,
      host: { ...invocation, io: { ...io, stdin: () => again }, options: options.with("from", "-") },
    };
  }
  if (result && !asksAboutHost(options)) return wire;
  throw new RdmamonError(
    "too_large",
    "The stream shows no host in its first 64 MiB. Save it to a file, and name that.",
  );
}

/** A recording is left as soon as it shows itself. */
async function readFile({ io, options }: Invocation, path: string): Promise<FlowAnalysis | undefined> {
  try {
    return await readFlows(withProgress(io, path, openInput(io, path)), {
      ...timesOf(options),
      shouldStop: ({ hasTraffic, hasNotes }) => hasNotes && !hasTraffic,
    });
  } catch (error) {
    // The replay meets the same error, and knows whether the file may be skipped.
    if (hasCode(error, "not_a_capture", "truncated", "damaged", "too_large")) return undefined;
    throw error;
  }
}

export async function readWireCaptures(invocation: Invocation): Promise<WireCaptures> {
  const { options } = invocation;
  const paths = (await expandFolders(options.values("from"))).map(({ path }) => path);
  if (paths.length === 1 && kindOf(paths[0]) === "stream") return await readStream(invocation, paths[0]);
  const wire: WireCaptures = { results: [] };
  let needsHost = paths.length === 0 || asksAboutHost(options);
  for (const path of paths) {
    const analysis = kindOf(path) === "stream" ? undefined : await readFile(invocation, path);
    const result = analysis && judgeWire(analysis, paths.length > 1 ? path : undefined);
    if (result) {
      wire.results.push(result);
      wire.damage ??= analysis.damage;
    }
    needsHost ||= !result || mayShowHost(analysis);
  }
  return { ...wire, host: needsHost ? invocation : undefined };
}

/** Whether the replay failed only because the files show no host, and the wire is all that was asked about. */
export function isOnlyWire({ results }: WireCaptures, { options }: Invocation, error: unknown): boolean {
  return results.length > 0 && hasCode(error, "not_recorded") && !asksAboutHost(options);
}
