// Opens a capture, or several files of one, as a `Replay`.
import { RdmamonError } from "../../base/errors.ts";
import { type CaptureTime, parseCaptureTime } from "../../base/time.ts";
import type { CaptureInput } from "../../capture/chunks.ts";
import { asPart, type CapturePart } from "./entry-reader.ts";
import { type PartPlan, planParts, type ProbedPart } from "./parts.ts";
import { Playhead } from "./playhead.ts";
import { Replay } from "./replay-source.ts";

export type { Replay };

export interface ReplayOptions {
  /** Where the capture ends: a `Date`, ISO 8601, or an offset from its start such as `+12s`. */
  at?: string | Date;
  /** With `position: "start"`, where it begins. */
  since?: string | Date;
  /** `"end"`, the default, gives the last state. `"start"` gives the first sample, and `advance` the others. */
  position?: "start" | "end";
  /** Which host, where the capture holds several. */
  host?: string;
  /** Also read a recording beyond `at`, where it can turn out to hold a second host or parts out of order. */
  checksWholeFile?: boolean;
}

/** One file as it is, or several that have been probed. */
export type CaptureParts = CapturePart | readonly ProbedPart[];

function parseOptionalTime(value: unknown, option: string): CaptureTime | undefined {
  if (value === undefined) return undefined;
  if (typeof value === "string") return parseCaptureTime(value, option);
  if (value instanceof Date && !Number.isNaN(value.getTime())) {
    return { nanoseconds: BigInt(value.getTime()) * 1_000_000n, isOffset: false };
  }
  throw new RdmamonError("invalid", `${option} must be a valid Date, or text such as 2026-03-01T12:00:00Z or +12s.`);
}

/** A playhead before the first packet that is needed, and the time to play it to with `position: "start"`. */
export function createPlayhead(
  parts: CaptureParts,
  { at, since, position = "end", host, checksWholeFile }: ReplayOptions,
): { head: Playhead; plan: PartPlan; start: CaptureTime | undefined } {
  if (host !== undefined && typeof host !== "string") throw new RdmamonError("invalid", "--host must be a name.");
  const end = parseOptionalTime(at, "--at");
  const start = parseOptionalTime(since, "--since");
  const from = position === "end" ? end ?? "end" : start ?? "start";
  const plan = "read" in parts ? { parts: [parts], allParts: [parts] } : planParts(parts, host, from, end);
  return { head: new Playhead(plan, { host, end, checksWholeFile }), plan, start };
}

export async function openParts(parts: CaptureParts, options: ReplayOptions = {}): Promise<Replay> {
  const { head, plan, start } = createPlayhead(parts, options);
  try {
    await head.checkEnd();
    if (options.position === "start") return new Replay(head, plan, options.host, await head.playToStart(start));
    await head.seek();
    return new Replay(head, plan, options.host, []);
  } catch (error) {
    await head.reader.close();
    throw error;
  }
}

/**
 * Opens a capture or a recording as the state of its host at one time.
 *
 * @example
 * ```ts
 * const replay = await openCapture(file, { at: "+12s" });
 * for (const device of await replay.devices()) console.log(device.name, await replay.resources("qp", device));
 * await replay.close();
 * ```
 */
export function openCapture(input: CaptureInput, options?: ReplayOptions): Promise<Replay> {
  return openParts(asPart(input), options);
}
