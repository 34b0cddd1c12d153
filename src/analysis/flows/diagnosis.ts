// Decides which problems a flow has, once the whole capture has been read. explanations.ts puts them into words.
import { Service } from "../../protocol/schema/transport.ts";
import { type FlowTable, type Incident, NO_QP } from "./tracking/flow-table.ts";
import type { PauseTally } from "./tracking/pauses.ts";
import type { FlowTracker } from "./tracking/tracker.ts";
import type { FlowCause, FlowProblem } from "./types.ts";

/** The most serious first. Those up to `no_answer` are critical. */
export const PROBLEMS: readonly FlowProblem[] = [
  "remote_access",
  "invalid_request",
  "remote_operation",
  "path_mtu",
  "psn_reused",
  "no_answer",
  "loss",
  "not_ready",
  "reordering",
  "congestion",
  "paused",
];

export const LOSSES = [
  "request_lost_before",
  "request_lost_after",
  "request_lost",
  "response_lost_before",
  "response_lost_after",
  "response_lost",
  "timeout",
] as const satisfies readonly Incident[];

/** A busy, healthy fabric marks and pauses now and then. These shares of the packets are taken for trouble. */
const CONGESTED_SHARE = 0.01;
const PAUSED_SHARE = 0.01;
const PAUSE_STORM_NS = 100e6;
/** Below both, retransmissions are only noted. */
const RETRANSMITTED_SHARE = 0.001;
const SERIOUS_STALL_NS = 100e6;
/** The largest payload that fits Ethernet's standard MTU of 1500. */
const STANDARD_PAYLOAD = 1024;

const bitOf = (problem: FlowProblem): number => 1 << PROBLEMS.indexOf(problem);

export class Diagnosis {
  readonly tracker: FlowTracker;
  readonly flows: FlowTable;
  readonly heavyPauses: PauseTally[];
  /** For each host: whether, and when last, it sent a response to any flow. */
  readonly #hasAnswered: Uint8Array;
  readonly #lastAnswer: Float64Array;
  /** For each flow: a bit for each of `PROBLEMS`. */
  readonly #problems: Uint16Array;
  #dropsPackets = false;
  #widePaths: ReadonlySet<string> | undefined;

  constructor(tracker: FlowTracker) {
    const flows = this.flows = tracker.flows;
    this.tracker = tracker;
    this.heavyPauses = tracker.pauses.tallies.filter(({ frames, longestRun }) =>
      frames >= tracker.packets * PAUSED_SHARE || longestRun >= PAUSE_STORM_NS
    );
    this.#hasAnswered = new Uint8Array(flows.hosts.count + 1);
    this.#lastAnswer = new Float64Array(flows.hosts.count + 1);
    for (let flow = 1; flow <= flows.rows.count; flow++) this.#survey(flow);
    this.#problems = new Uint16Array(flows.rows.count + 1);
    for (let flow = 1; flow <= flows.rows.count; flow++) this.#problems[flow] = this.#diagnose(flow);
  }

  /** A connect makes a flow each way, and one of them may never be used. */
  isReported(flow: number): boolean {
    const { marks, counts } = this.flows;
    return !marks.isMerged[flow] && (counts.packets[flow] > 0 || marks.hasIncident[flow] === 1);
  }

  has(flow: number, problem: FlowProblem): boolean {
    return this.#problems[flow] !== 0 && (this.#problems[flow] & bitOf(problem)) !== 0;
  }

  problemsOf(flow: number): FlowProblem[] {
    const bits = this.#problems[flow];
    return bits === 0 ? [] : PROBLEMS.filter((_, i) => bits >> i & 1);
  }

  /** The index in `PROBLEMS` of the flow's worst, or their number if it has none. */
  rankOf(flow: number): number {
    const bits = this.#problems[flow];
    return bits === 0 ? PROBLEMS.length : 31 - Math.clz32(bits & -bits);
  }

  severityOf(flow: number, problem: FlowProblem): FlowCause["severity"] {
    if (PROBLEMS.indexOf(problem) <= PROBLEMS.indexOf("no_answer")) return "critical";
    if (problem === "congestion" || problem === "paused") return "warning";
    const { counts, times } = this.flows;
    const repeats = Math.max(
      counts.retransmitted[flow],
      this.lossesOf(flow),
      this.flows.countOf(flow, "nak_not_ready"),
    );
    const isRare = repeats < counts.packets[flow] * RETRANSMITTED_SHARE && times.stall[flow] < SERIOUS_STALL_NS;
    return isRare && !this.tracker.reliable.recovery.isStuck(flow) ? "note" : "warning";
  }

  /** How often a loss made the sender go back. On UC, which never retransmits, the gaps. */
  lossesOf(flow: number): number {
    const { flows } = this;
    if (!flows.marks.hasIncident[flow]) return 0;
    if (flows.ends.service[flow] !== Service.UC) {
      return LOSSES.reduce((sum, loss) => sum + flows.countOf(flow, loss), 0);
    }
    return Math.max(0, flows.countOf(flow, "gap") - flows.countOf(flow, "reordered"));
  }

  /** When the flow's destination last answered any flow, if it ever did. */
  lastAnswerOfHost(flow: number): number | undefined {
    const host = this.flows.ends.destination[flow];
    return this.#hasAnswered[host] ? this.#lastAnswer[host] : undefined;
  }

  /** The heavy pauses of the flow's priority during its life. Without a VLAN tag, that is the DSCP's upper bits. */
  pausesOf(flow: number): PauseTally[] {
    if (this.heavyPauses.length === 0) return [];
    const { ends, times } = this.flows;
    if (ends.dscp[flow] === 0) return [];
    const priorities = [ends.dscp[flow] - 1 >> 3, ends.vlanTag[flow] > 0 ? ends.vlanTag[flow] - 1 >> 13 : -1];
    // A flow that is paused for good sends nothing more, so its life is taken to last while it waits.
    const end = this.tracker.reliable.awaitsResponse(flow) ? Infinity : times.last[flow];
    return this.heavyPauses.filter(({ priority, first, last }) =>
      (priority === null || priorities.includes(priority)) && first <= end && last >= times.first[flow]
    );
  }

  #pathOf(flow: number): string {
    const { source, destination, udpPort } = this.flows.ends;
    return `${source[flow]} ${destination[flow]} ${udpPort[flow]}`;
  }

  /** The paths of the flows that are retrying, on which some flow has delivered a large packet. */
  #findWidePaths(): Set<string> {
    const { rows, counts } = this.flows;
    const suspects = new Set<string>();
    const wide = new Set<string>();
    for (let flow = 1; flow <= rows.count; flow++) {
      if (this.tracker.reliable.recovery.isRetrying(flow)) suspects.add(this.#pathOf(flow));
    }
    for (let flow = 1; flow <= rows.count; flow++) {
      const isWide = counts.responses[flow] > 0 && counts.largestDelivered[flow] > STANDARD_PAYLOAD;
      if (isWide && suspects.has(this.#pathOf(flow))) wide.add(this.#pathOf(flow));
    }
    return wide;
  }

  #survey(flow: number): void {
    const { ends, counts, times } = this.flows;
    if (counts.uncaptured[flow] > 0) this.#dropsPackets = true;
    if (counts.responses[flow] === 0) return;
    const host = ends.destination[flow];
    this.#lastAnswer[host] = Math.max(times.lastResponse[flow], this.lastAnswerOfHost(flow) ?? -Infinity);
    this.#hasAnswered[host] = 1;
  }

  /** Whether the sender was still retrying one PSN, unanswered, when the capture ended. */
  #isSilent(flow: number): boolean {
    const { counts, times } = this.flows;
    const { reliable, end } = this.tracker;
    const { unanswered, hasMovedOn } = reliable.recovery.retriesOf(flow);
    const hasResponses = counts.responses[flow] > 0;
    if (!hasResponses) return unanswered >= (this.lastAnswerOfHost(flow) === undefined ? 3 : 2) && !hasMovedOn;
    if (unanswered !== 1) return unanswered > 1;
    // After one retry, the capture must have gone on for as long as the sender had waited, and not lose packets itself.
    const waited = times.last[flow] - reliable.waiting.startOf(flow).time;
    return !this.#dropsPackets && !reliable.recovery.retriesOf(flow).wasNaked && end - times.last[flow] > waited;
  }

  /** Whether only packets too large for a standard Ethernet path fail, though no router says so. */
  #isBlackHole(flow: number, isSilent: boolean): boolean {
    const { counts, sequence } = this.flows;
    const { recovery, outstanding } = this.tracker.reliable;
    const { count, payload, smallestPayload, wasNaked } = recovery.retriesOf(flow);
    const largest = counts.largestDelivered[flow];
    if (count < 2 || largest > STANDARD_PAYLOAD || counts.responses[flow] === 0) return false;
    this.#widePaths ??= this.#findWidePaths();
    if (this.#widePaths.has(this.#pathOf(flow))) return false;
    // Of a read, only the short last response of each try arrives.
    if (recovery.lacksReadData(flow) && !isSilent) return recovery.isStuck(flow) && payload > STANDARD_PAYLOAD;
    // At the receiver, only the short last packet of each try arrives.
    if (outstanding.isMissing(flow, sequence.unacknowledged[flow])) return count >= 3 && wasNaked && payload < 2048;
    if (wasNaked) return payload > STANDARD_PAYLOAD && count >= 3;
    // A small packet among the retries would have passed, and a peer that lives would have answered it with a NAK.
    return smallestPayload > STANDARD_PAYLOAD && isSilent && largest > 0;
  }

  /** The problem that stopped the flow without a NAK, if there is one. */
  #stoppage(flow: number): FlowProblem | undefined {
    const { flows } = this;
    const { recovery } = this.tracker.reliable;
    if (flows.countOf(flow, "too_big") > 0) return "path_mtu";
    if (!recovery.isRetrying(flow)) return undefined;
    const isSilent = this.#isSilent(flow);
    if (this.#isBlackHole(flow, isSilent)) return "path_mtu";
    if (isSilent) return "no_answer";
    recovery.confirmLosses(flow);
    return undefined;
  }

  /** Where a lossy flow's NAKs are not in the capture, only IP IDs tell a late request from a retransmitted one. */
  #isReordered(flow: number): boolean {
    const { flows } = this;
    if (flows.countOf(flow, "reordered") === 0) return false;
    const lacksNaks = flows.ends.service[flow] !== Service.UC && this.lossesOf(flow) > 0 &&
      flows.countOf(flow, "nak_sequence") === 0;
    return !lacksNaks || this.tracker.reliable.hasRisingIpIds(flow);
  }

  #isCongested(flow: number): boolean {
    const { flows } = this;
    const marks = flows.countOf(flow, "marked") + flows.countOf(flow, "marked_response");
    const signals = Math.max(marks, flows.countOf(flow, "cnp"));
    const packets = Math.max(flows.counts.packets[flow], flows.counts.responses[flow]);
    // CNPs without their flow are compared with the whole capture.
    const total = flows.ends.destinationQp[flow] === NO_QP ? this.tracker.packets : packets;
    return signals > 0 && signals >= total * CONGESTED_SHARE;
  }

  #diagnose(flow: number): number {
    const { flows } = this;
    if (!this.isReported(flow)) return 0;
    const stoppage = this.#stoppage(flow);
    const isPaused = this.pausesOf(flow).length > 0;
    if (!stoppage && !isPaused && !flows.marks.hasIncident[flow]) return 0;
    // A gap on UC may be the capture's own, if the capture is known to drop packets.
    const isLossReal = stoppage !== "path_mtu" && !(flows.ends.service[flow] === Service.UC && this.#dropsPackets);
    const found: Record<FlowProblem, boolean> = {
      remote_access: flows.countOf(flow, "nak_remote_access") > 0,
      invalid_request: flows.countOf(flow, "nak_invalid_request") > 0,
      remote_operation: flows.countOf(flow, "nak_remote_operation") > 0,
      path_mtu: stoppage === "path_mtu",
      psn_reused: flows.countOf(flow, "psn_reused") > 0,
      no_answer: stoppage === "no_answer",
      loss: isLossReal && this.lossesOf(flow) > 0,
      not_ready: flows.countOf(flow, "nak_not_ready") > 0,
      reordering: this.#isReordered(flow),
      congestion: this.#isCongested(flow),
      paused: isPaused,
    };
    return PROBLEMS.reduce((bits, problem, i) => found[problem] ? bits | 1 << i : bits, 0);
  }
}
