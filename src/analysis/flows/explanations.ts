// Puts each of a flow's problems into words, with the frame to look at and what to try.
import { plural } from "../../base/text/plural.ts";
import { formatCount, formatPercent } from "../../base/units.ts";
import { MTUS } from "../../protocol/schema/mtu.ts";
import { opcodeName, Service } from "../../protocol/schema/transport.ts";
import { type CaptureClock, formatNanoseconds } from "./clock.ts";
import { type Diagnosis, LOSSES } from "./diagnosis.ts";
import type { FlowTable, Incident } from "./tracking/flow-table.ts";
import type { FlowCause, FlowProblem } from "./types.ts";

export const ADVICE: Readonly<Record<FlowProblem, string>> = {
  remote_access: "Check that the region is still registered, that the rkey, address and length lie within it, and " +
    "that both the region and the responder's QP allow this access.",
  invalid_request: "Compare the two QPs' path MTUs (`rdmamon info` on both hosts), then the size of the receive " +
    "buffers, the QP's access flags and its limit on reads in flight.",
  remote_operation: "Look at the responder's completions and kernel log. A receive buffer with a bad lkey is usual.",
  path_mtu: "Raise the MTU on every hop between the hosts, or lower the QP's path MTU. `ping -M do -s SIZE` finds " +
    "the largest packet that passes.",
  psn_reused: "Suspect the sender's PSN arithmetic, as after a read, or a QP that was reset without its peer. The " +
    "responder takes such a packet for a duplicate and drops its data.",
  no_answer: "Check that the peer's process is alive and its QP is in RTR or RTS (`rdmamon resource show qp` there), " +
    "then the route, the GID and any firewall, in both directions.",
  loss: "Look at the discard and error counters of the switch ports and adapters on that side, and check that the " +
    "flow's DSCP or VLAN priority maps to a lossless class.",
  not_ready: "The receiving application posts its buffers too late. Post more receives, or find why it stalls.",
  reordering: "Check for per-packet load balancing, adaptive routing or a round-robin bond on the path.",
  congestion: "Look for many senders to one receiver, or for flows that hash to one link, and at the switches' ECN " +
    "thresholds.",
  paused: "Find what the sender of the pauses cannot drain: a slow PCIe link or a hung host if it is an adapter, or " +
    "a congested port further on if it is a switch.",
};

/** What each kind of loss means, as the end of a sentence that starts with "A". */
export const LOSS_PHRASES: Readonly<Record<(typeof LOSSES)[number], string>> = {
  request_lost_before: "request was lost before the place of capture",
  request_lost_after: "request was lost after the place of capture",
  request_lost: "request was lost",
  response_lost_before: "response was lost before the place of capture",
  response_lost_after: "response was lost after the place of capture, or came too late",
  response_lost: "response was lost",
  timeout: "request was lost after the place of capture, or its response before it",
};

interface Subject {
  flow: number;
  flows: FlowTable;
  diagnosis: Diagnosis;
  clock: CaptureClock;
}

type Explanation = Pick<FlowCause, "summary" | "frame">;

const times = (count: number): string => count === 1 ? "once" : `${formatCount(count)} times`;

function firstFrame({ flows, flow }: Subject, incidents: readonly Incident[]): number {
  const seen = incidents.filter((incident) => flows.countOf(flow, incident) > 0);
  return Math.min(...seen.map((incident) => flows.frameOf(flow, incident)));
}

function refusedRequest({ flows: { faults }, flow }: Subject): string {
  const frame = faults.earlierFrame[flow];
  if (frame === 0) return `the request with PSN ${faults.psn[flow]}`;
  return `the ${opcodeName(faults.opcode[flow])} in frame ${frame}`;
}

function invalidRequest(subject: Subject): Explanation {
  const { flows: { faults, counts }, flow } = subject;
  const payload = faults.payload[flow];
  const largest = counts.largestDelivered[flow];
  let suspect = "";
  if (payload > MTUS[0] && payload > largest) {
    suspect = largest > 0
      ? ` It carries ${payload} bytes, and only packets of up to ${largest} had passed, so the QPs' MTUs probably differ.`
      : ` It carries ${payload} bytes, and no packet that large had passed, so the QPs' MTUs may differ.`;
  }
  return {
    summary: `The responder refused ${refusedRequest(subject)} as an invalid request.${suspect}`,
    frame: firstFrame(subject, ["nak_invalid_request"]),
  };
}

function pathMtu(subject: Subject): Explanation {
  const { flows, flow, diagnosis } = subject;
  const { router, routerMtu, payload } = flows.faults;
  if (flows.countOf(flow, "too_big") > 0) {
    const mtu = routerMtu[flow] > 0 ? `its MTU of ${routerMtu[flow]}` : "its MTU";
    const packet = payload[flow] > 0 ? `a packet with ${payload[flow]} bytes of payload` : "a packet";
    return {
      summary: `The path's MTU is too small: ${
        flows.hosts.name(router[flow])
      } dropped ${packet}, which exceeds ${mtu}.`,
      frame: flows.frameOf(flow, "too_big"),
    };
  }
  const retries = diagnosis.tracker.reliable.recovery.retriesOf(flow);
  return {
    summary: "The path's MTU is probably too small: small packets arrive, but full ones never did in " +
      `${plural(retries.count, "retry", "retries")}, and no router said why.`,
    frame: retries.frame,
  };
}

function psnReused(subject: Subject): Explanation {
  const { flows, flow } = subject;
  const frame = flows.frameOf(flow, "psn_reused");
  const earlier = flows.reuse.earlierFrame[flow];
  const firstUse = earlier === 0 ? "an earlier read covers it" : `frame ${earlier} had used it`;
  return { summary: `PSN ${flows.reuse.psn[flow]} was used again for other data, though ${firstUse}.`, frame };
}

function noAnswer({ flows, flow, diagnosis, clock }: Subject): Explanation {
  const { recovery, waiting } = diagnosis.tracker.reliable;
  const { unanswered, psn, frame } = recovery.retriesOf(flow);
  const start = waiting.startOf(flow).time;
  const hasResponses = flows.counts.responses[flow] > 0;
  const since = clock.iso(hasResponses ? flows.times.lastResponse[flow] : flows.times.first[flow]);
  const silence = hasResponses ? "The peer went silent" : "The peer never answered";
  const when = since === null ? "" : hasResponses ? ` after its response at ${since}` : `, from ${since} on`;
  const span = clock.hasTimes ? ` in ${formatNanoseconds(flows.times.last[flow] - start)}` : "";
  const lastOfHost = diagnosis.lastAnswerOfHost(flow);
  let context = "";
  if (lastOfHost === undefined) {
    context = " The capture holds no response from that host, so it may lack that direction.";
  } else if (lastOfHost > recovery.retryTimeOf(flow)) context = " The host went on answering other QPs, so it is up.";
  return { summary: `${silence}${when}: PSN ${psn} was retried ${times(unanswered)}${span}.${context}`, frame };
}

function loss(subject: Subject): Explanation {
  const { flows, flow, diagnosis } = subject;
  const { packets, retransmitted, responses } = flows.counts;
  if (flows.ends.service[flow] === Service.UC) {
    return {
      summary: `Packets are missing in ${plural(diagnosis.lossesOf(flow), "place")}, and UC never retransmits. They ` +
        "were lost before the place of capture, unless the capture itself dropped them.",
      frame: flows.frameOf(flow, "gap"),
    };
  }
  const kinds = LOSSES.filter((kind) => flows.countOf(flow, kind) > 0)
    .sort((a, b) => flows.countOf(flow, b) - flows.countOf(flow, a));
  const clauses = kinds.map((kind) => `${LOSS_PHRASES[kind]} (${times(flows.countOf(flow, kind))})`);
  const cost = retransmitted[flow] === 0 ? "" : ` ${formatCount(retransmitted[flow])} of ` +
    `${plural(packets[flow], "request")} (${formatPercent(retransmitted[flow] / packets[flow])}) were retransmissions.`;
  const caveat = responses[flow] > 0
    ? ""
    : " Without the responses, a receiver that was not ready would look the same.";
  return { summary: `A ${clauses.join("; a ")}.${cost}${caveat}`, frame: flows.frameOf(flow, kinds[0]) };
}

function congestion(subject: Subject): Explanation {
  const { flows, flow } = subject;
  const [marked, markedResponses, cnps] = (["marked", "marked_response", "cnp"] as const)
    .map((incident) => flows.countOf(flow, incident));
  const signs = [
    marked > 0 && `${formatCount(marked)} of ${plural(flows.counts.packets[flow], "request")} carried a mark`,
    markedResponses > 0 && `${plural(markedResponses, "response")} carried a mark`,
    cnps > 0 && `${plural(cnps, "CNP")} asked the sender to slow down`,
  ];
  return {
    summary: `The path is congested: ${signs.filter(Boolean).join(", and ")}.`,
    frame: firstFrame(subject, ["marked", "marked_response", "cnp"]),
  };
}

function paused({ flow, diagnosis }: Subject): Explanation {
  const [{ source, priority, frames, firstFrame }] = diagnosis.pausesOf(flow);
  const what = priority === null ? "the whole link" : `priority ${priority}, which is probably this flow's,`;
  return { summary: `${source ?? "A port"} paused ${what} ${times(frames)}.`, frame: firstFrame };
}

const EXPLAINERS: Readonly<Record<FlowProblem, (subject: Subject) => Explanation>> = {
  remote_access: (subject) => ({
    summary: `The responder refused the key or the address of ${refusedRequest(subject)}.`,
    frame: firstFrame(subject, ["nak_remote_access"]),
  }),
  invalid_request: invalidRequest,
  remote_operation: (subject) => ({
    summary: `The responder failed to carry out ${refusedRequest(subject)}, through a fault of its own.`,
    frame: firstFrame(subject, ["nak_remote_operation"]),
  }),
  path_mtu: pathMtu,
  psn_reused: psnReused,
  no_answer: noAnswer,
  loss,
  not_ready: (subject) => ({
    summary: "The receiver was not ready: it had no receive posted, and sent " +
      `${plural(subject.flows.countOf(subject.flow, "nak_not_ready"), "RNR NAK")}.`,
    frame: firstFrame(subject, ["nak_not_ready"]),
  }),
  reordering: (subject) => ({
    summary: `${plural(subject.flows.countOf(subject.flow, "reordered"), "request was", "requests were")} overtaken ` +
      "by later ones before the place of capture, and came late rather than being lost.",
    frame: firstFrame(subject, ["reordered"]),
  }),
  congestion,
  paused,
};

export function explain(diagnosis: Diagnosis, clock: CaptureClock, flow: number, problem: FlowProblem): FlowCause {
  const { summary, frame } = EXPLAINERS[problem]({ flow, flows: diagnosis.flows, diagnosis, clock });
  const isWorst = (problem === "loss" || problem === "not_ready") && diagnosis.problemsOf(flow)[0] === problem;
  const isStuck = isWorst && diagnosis.tracker.reliable.recovery.isStuck(flow);
  return {
    problem,
    severity: diagnosis.severityOf(flow, problem),
    summary: isStuck ? `${summary} The flow had not recovered by the end of the capture.` : summary,
    frame,
    advice: ADVICE[problem],
  };
}
