// Turns the flows of a wire capture into the findings of a verdict.
import { plural } from "../../base/text/plural.ts";
import { timeOf } from "../../base/time.ts";
import type { Connect } from "../../protocol/mad/connects.ts";
import { type Finding as AnyFinding, worstOf } from "../verdict/finding.ts";
import type { FlowAnalysis } from "./analysis.ts";
import { findBlindSpots } from "./blind-spots.ts";
import { formatNanoseconds } from "./clock.ts";
import { PROBLEMS } from "./diagnosis.ts";
import { ADVICE } from "./explanations.ts";
import type { WireFindingKind } from "./finding-kinds.ts";
import { findSuspectPaths } from "./paths.ts";
import { failedConnectsOf, pausesOf } from "./report.ts";
import type { Flow, FlowProblem, PauseSource } from "./types.ts";

type Finding = AnyFinding<WireFindingKind>;

const MAX_EVIDENCE = 5;

/** What is wrong, as the start of a sentence that goes on with "on" and the flows. */
const HEADLINES: Readonly<Record<Exclude<FlowProblem, "paused">, string>> = {
  remote_access: "The responder refused a key or an address",
  invalid_request: "The responder refused a request as invalid",
  remote_operation: "The responder failed to carry out a request",
  path_mtu: "The path's MTU is too small for the packets",
  psn_reused: "A PSN was used again for other data",
  no_answer: "The peer stopped answering",
  loss: "Packets were lost",
  not_ready: "The receiver was not ready",
  reordering: "Packets came out of order",
  congestion: "The path is congested",
};

/** `192.0.2.1 QP 39 > 198.51.100.2 QP 109`. A QP that is unknown is left out. */
export function flowName({ source, destination, source_qp, destination_qp }: Flow): string {
  const end = (address: string, qp: number | null): string => qp === null ? address : `${address} QP ${qp}`;
  return `${end(source, source_qp)} > ${end(destination, destination_qp)}`;
}

export function describePause({ source, priority, frames, first_frame, longest_run_ns }: PauseSource): string {
  const what = priority === null ? "the whole link" : `priority ${priority} with PFC`;
  const run = longest_run_ns > 0 ? `, for up to ${formatNanoseconds(longest_run_ns)} on end` : "";
  return `${source ?? "A port"} paused ${what} in ${plural(frames, "frame")}${run}, from frame ${first_frame} on`;
}

export function describeConnect({ frame, client, server, outcome, rejected_by, reason, why, tries }: Connect): string {
  let result = outcome === "accepted" ? "never confirmed" : `unanswered after ${plural(tries, "try", "tries")}`;
  if (outcome === "rejected") result = `rejected by the ${rejected_by}${reason === undefined ? "" : ` with ${reason}`}`;
  return `${client} > ${server}, frame ${frame}: ${result}${why ? ` (${why})` : ""}`;
}

function withRest(lines: string[], total: number): string[] {
  return total > lines.length ? [...lines, `and ${total - lines.length} more; \`rdmamon flows\` lists them`] : lines;
}

function findingOfProblem(analysis: FlowAnalysis, problem: keyof typeof HEADLINES): Finding[] {
  const { diagnosis, clock, order, troubledCount } = analysis;
  const flows = order.subarray(0, troubledCount).filter((flow) => diagnosis.has(flow, problem));
  if (flows.length === 0) return [];
  const { times, marks } = diagnosis.flows;
  let first = Infinity;
  let last = -Infinity;
  let severity: Finding["severity"] = "note";
  for (const flow of flows) {
    const isOngoing = problem === "no_answer" || !marks.hasIncident[flow];
    first = Math.min(
      first,
      isOngoing ? diagnosis.tracker.reliable.waiting.startOf(flow).time : times.firstIncident[flow],
    );
    last = Math.max(last, isOngoing ? times.last[flow] : times.lastIncident[flow]);
    severity = worstOf([severity, diagnosis.severityOf(flow, problem)]);
  }
  const examples = Array.from(flows.subarray(0, MAX_EVIDENCE), (flow) => analysis.describe(flow));
  const evidence = examples.map((flow) => {
    const { summary, frame } = flow.causes.find((cause) => cause.problem === problem)!;
    return `${flowName(flow)}, frame ${frame}: ${summary}`;
  });
  const where = flows.length === 1 ? flowName(examples[0]) : `${flows.length} of ${plural(order.length, "flow")}`;
  return [{
    severity,
    kind: `flow_${problem}`,
    summary: `${HEADLINES[problem]} on ${where}.`,
    evidence: withRest(evidence, flows.length),
    advice: ADVICE[problem],
    first: clock.milliseconds(first),
    last: clock.milliseconds(last),
  }];
}

function findingOfPauses(analysis: FlowAnalysis): Finding[] {
  const pauses = pausesOf(analysis);
  if (pauses.length === 0) return [];
  const frames = pauses.reduce((sum, { frames }) => sum + frames, 0);
  return [{
    severity: pauses.some(({ is_heavy }) => is_heavy) ? "warning" : "note",
    kind: "flow_paused",
    summary: `Traffic was paused by ${plural(frames, "pause or PFC frame")}.`,
    evidence: withRest(pauses.slice(0, MAX_EVIDENCE).map(describePause), pauses.length),
    advice: ADVICE.paused,
  }];
}

function findingOfConnects(analysis: FlowAnalysis): Finding[] {
  const { outcomes } = analysis.connects;
  const failed = failedConnectsOf(analysis);
  if (failed.length === 0) return [];
  const unanswered = outcomes.unanswered + failed.filter(({ outcome }) => outcome === "accepted").length;
  const count = outcomes.rejected + unanswered;
  const total = Object.values(outcomes).reduce((sum, each) => sum + each);
  // One try without an answer may only have been cut off by the end of the capture.
  const isCertain = ({ outcome, tries, why }: Connect): boolean => outcome === "rejected" || tries > 1 || !!why;
  const times = failed.flatMap(({ time }) => time === null ? [] : timeOf(time));
  return [{
    severity: failed.some(isCertain) ? "warning" : "note",
    kind: "connect_failed",
    summary: `${count} of ${plural(total, "connect")} failed: ${outcomes.rejected} rejected, ` +
      `${unanswered} unanswered.`,
    evidence: withRest(failed.slice(0, MAX_EVIDENCE).map(describeConnect), count),
    advice: "For a rejection, check that the server listens on that address and port. For no answer, check the route " +
      "both ways, the GID, and any firewall on UDP port 4791.",
    first: times[0],
    last: times.at(-1),
  }];
}

/** The findings of a wire capture, and what it does not show, for `verdictOf`. */
export function judgeFlows(analysis: FlowAnalysis): { findings: Finding[]; notChecked: string[] } {
  const { diagnosis, order, totals, connects } = analysis;
  const blindSpots = findBlindSpots(diagnosis, order, totals);
  const findings: Finding[] = [
    ...PROBLEMS.flatMap((problem) =>
      problem === "paused" ? findingOfPauses(analysis) : findingOfProblem(analysis, problem)
    ),
    ...findingOfConnects(analysis),
  ];
  for (const { summary, advice } of analysis.troubledCount === 0 ? [] : findSuspectPaths(diagnosis, order)) {
    findings.push({ severity: "note", kind: "flow_one_path", summary, evidence: [], advice });
  }
  const { packets, leftOut } = diagnosis.tracker;
  const hasSeenNothing = packets === leftOut.dc + leftOut.unknownOpcode && connects.list.length === 0;
  const hiding = hasSeenNothing ? blindSpots : blindSpots.filter(({ hidesFlows }) => hidesFlows);
  const isEmpty = hasSeenNothing && diagnosis.tracker.pauses.isEmpty;
  if (hiding.length > 0 || isEmpty) {
    findings.push({
      severity: "unknown",
      kind: "flows_unseen",
      summary: hiding.length > 0
        ? "The capture holds traffic that could not be judged."
        : "No packet lies within the times that were asked for.",
      evidence: hiding.map(({ what, why }) => `Not analysed: ${what}, since ${why}`),
      advice: "Judge the hosts by their counters instead: run `rdmamon check` on each.",
    });
  }
  const others = blindSpots.filter((spot) => !hiding.includes(spot));
  return { findings, notChecked: others.map(({ what, why }) => `${what}: ${why}`) };
}
