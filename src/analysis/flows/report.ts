// The library's and the command's way into the analysis of flows.
import { RdmamonError } from "../../base/errors.ts";
import { formatCount } from "../../base/units.ts";
import { type CaptureTime, parseCaptureTime } from "../../base/time.ts";
import type { CaptureInput } from "../../capture/chunks.ts";
import { explainNoRdma } from "../../capture/remarks.ts";
import { type Connect, hasFailed } from "../../protocol/mad/connects.ts";
import { type FlowAnalysis, readFlows } from "./analysis.ts";
import { findBlindSpots } from "./blind-spots.ts";
import { PROBLEMS } from "./diagnosis.ts";
import { findSuspectPaths } from "./paths.ts";
import { MAX_EVENTS, StoryTeller } from "./story.ts";
import type { FlowOptions, FlowReport, PauseSource } from "./types.ts";

export const MAX_QP = 0xffffff;

export function parseTimeOption(value: unknown, option: string): CaptureTime | undefined {
  if (value === undefined) return undefined;
  if (typeof value === "string") return parseCaptureTime(value, option);
  if (value instanceof Date && !Number.isNaN(value.getTime())) return parseCaptureTime(value.toISOString(), option);
  throw new RdmamonError("invalid", `${option} must be a valid Date, or text such as 2026-03-01T12:00:00Z or +12s.`);
}

export function failedConnectsOf({ connects }: FlowAnalysis): Connect[] {
  return connects.list.filter(hasFailed);
}

export function pausesOf({ diagnosis, clock }: FlowAnalysis): PauseSource[] {
  return diagnosis.tracker.pauses.tallies.map((tally) => ({
    source: tally.source,
    priority: tally.priority,
    frames: tally.frames,
    first_frame: tally.firstFrame,
    first: clock.iso(tally.first),
    last: clock.iso(tally.last),
    longest_run_ns: tally.longestRun,
    is_heavy: diagnosis.heavyPauses.includes(tally),
  })).sort((a, b) => b.frames - a.frames);
}

/** Why there is no flow, where the capture holds no data packet at all. */
function explainNoTraffic({ totals, diagnosis }: FlowAnalysis): string[] {
  const { tracker } = diagnosis;
  if (tracker.packets > 0 || !tracker.pauses.isEmpty || totals.transport.iwarp > 0) return [];
  if (totals.transport.opcodes.length > 0) return ["No data packet lies within the times that were asked for."];
  return [
    explainNoRdma(totals) ??
      "This capture holds netlink messages or MADs, which `rdmamon decode` shows, but no data packets. Flows need a " +
        "capture of the wire.",
  ];
}

/** With a `story`, the report has only the flows that it is about. */
export function reportOf(analysis: FlowAnalysis, story?: StoryTeller): FlowReport {
  const { diagnosis, clock, order, totals, damage } = analysis;
  const { tracker, flows } = diagnosis;
  const shown = story ? order.filter((flow) => story.concerns(flows, flow)) : order;
  const remarks = [
    ...explainNoTraffic(analysis),
    ...findBlindSpots(diagnosis, shown, totals).map(({ what, why }) => `Not analysed: ${what}, since ${why}.`),
  ];
  if (story?.isCut) remarks.push(`The story ends after ${formatCount(MAX_EVENTS)} events. Ask for a later start.`);
  return {
    flows: {
      *[Symbol.iterator]() {
        for (const flow of shown) {
          yield story ? { ...analysis.describe(flow), events: story.eventsOf(flow, clock) } : analysis.describe(flow);
        }
      },
    },
    flow_count: shown.length,
    troubled_count: story
      ? shown.filter((flow) => diagnosis.rankOf(flow) < PROBLEMS.length).length
      : analysis.troubledCount,
    packets: tracker.packets,
    first: clock.iso(tracker.start),
    last: clock.iso(tracker.end),
    pauses: pausesOf(analysis),
    suspect_paths: analysis.troubledCount === 0 ? [] : findSuspectPaths(diagnosis, order),
    failed_connects: failedConnectsOf(analysis),
    remarks,
    ...damage && { damage },
  };
}

/**
 * Follows each QP's traffic in a RoCE or InfiniBand capture, and tells what went wrong. It takes what `decodeCapture`
 * takes. Memory grows with the flows, up to 1,048,576 of them, and not with the packets. Input that is no capture
 * throws an `RdmamonError`; a capture that is damaged further on gives a report with `damage`.
 *
 * @example
 * ```ts
 * const report = await analyzeFlows(file);
 * for (const flow of report.flows) {
 *   for (const cause of flow.causes) console.log(flow.destination_qp, cause.summary);
 * }
 * ```
 */
export async function analyzeFlows(input: CaptureInput, options: FlowOptions = {}): Promise<FlowReport> {
  if (typeof options !== "object" || options === null) {
    throw new RdmamonError("invalid", "The options must be an object.");
  }
  const { qp } = options;
  if (qp !== undefined && !(Number.isInteger(qp) && qp >= 0 && qp <= MAX_QP)) {
    throw new RdmamonError("invalid", `A QP number is a whole number from 0 to ${MAX_QP}.`);
  }
  const story = qp === undefined ? undefined : new StoryTeller(qp);
  const analysis = await readFlows(input, {
    since: parseTimeOption(options.since, "--since"),
    until: parseTimeOption(options.until, "--until"),
    observer: story && ((flow, step, packet, amount, flows) => story.observe(flows, flow, step, packet, amount)),
  });
  return reportOf(analysis, story);
}
