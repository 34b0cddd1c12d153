// Makes the object of one flow from its columns.
import { Service, serviceOf } from "../../protocol/schema/transport.ts";
import type { CaptureClock } from "./clock.ts";
import type { Diagnosis } from "./diagnosis.ts";
import { explain } from "./explanations.ts";
import { type FlowTable, NO_QP } from "./tracking/flow-table.ts";
import type { Flow } from "./types.ts";

/** By the values of `Pairing`. */
const PAIRING_NAMES = [null, "guess", "psn", "connect", "header"] as const;

const qpOrNull = (qp: number): number | null => qp === NO_QP ? null : qp;

export function isReliable({ ends }: FlowTable, flow: number): boolean {
  return ends.service[flow] === Service.RC || ends.service[flow] === Service.XRC;
}

function goodputOf(flows: FlowTable, flow: number): number | null {
  const { counts, times, ends } = flows;
  const duration = times.last[flow] - times.first[flow];
  const isKnown = isReliable(flows, flow) ? counts.responses[flow] > 0 : ends.service[flow] !== Service.DC;
  return isKnown && counts.packets[flow] > 0 && duration > 0 ? Math.round(counts.bytes[flow] / duration * 1e9) : null;
}

function latencyOf({ times }: FlowTable, flow: number): Flow["ack_latency"] {
  const samples = times.latencies[flow];
  if (samples === 0) return null;
  return {
    samples,
    min_ns: Math.round(times.latencyMin[flow]),
    mean_ns: Math.round(times.latencySum[flow] / samples),
    max_ns: Math.round(times.latencyMax[flow]),
  };
}

function stallOf({ times }: FlowTable, clock: CaptureClock, flow: number): Flow["longest_stall"] {
  if (times.stall[flow] === 0) return null;
  return {
    duration_ns: Math.round(times.stall[flow]),
    start: clock.iso(times.stallStart[flow]),
    frame: times.stallFrame[flow],
  };
}

export function describeFlow(diagnosis: Diagnosis, clock: CaptureClock, flow: number): Flow {
  const { flows } = diagnosis;
  const { ends, counts, times, hosts } = flows;
  const problems = diagnosis.problemsOf(flow);
  // Without any response nothing is acknowledged, even what had to be dropped from memory as if it were.
  const delivered = isReliable(flows, flow) && counts.responses[flow] === 0 ? 0 : 1;
  return {
    source: hosts.name(ends.source[flow]),
    destination: hosts.name(ends.destination[flow]),
    source_qp: qpOrNull(ends.sourceQp[flow]),
    destination_qp: qpOrNull(ends.destinationQp[flow]),
    source_qp_from: PAIRING_NAMES[ends.pairing[flow]],
    transport: serviceOf(ends.service[flow] << 5)!,
    dscp: ends.dscp[flow] === 0 ? null : ends.dscp[flow] - 1,
    vlan: ends.vlanTag[flow] === 0 ? null : ends.vlanTag[flow] - 1 & 0xfff,
    udp_source_port: ends.udpPort[flow] === 0 ? null : ends.udpPort[flow] - 1,
    mtu: ends.mtu[flow] || null,
    first_frame: counts.firstFrame[flow],
    first: clock.iso(times.first[flow]),
    last: clock.iso(times.last[flow]),
    packets: counts.packets[flow],
    responses: counts.responses[flow],
    copies: counts.copies[flow],
    retransmitted: counts.retransmitted[flow],
    gaps: flows.countOf(flow, "gap"),
    uncaptured: counts.uncaptured[flow] * delivered,
    ecn_marked: flows.countOf(flow, "marked"),
    cnps: flows.countOf(flow, "cnp"),
    naks: {
      sequence: flows.countOf(flow, "nak_sequence"),
      not_ready: flows.countOf(flow, "nak_not_ready"),
      invalid_request: flows.countOf(flow, "nak_invalid_request"),
      remote_access: flows.countOf(flow, "nak_remote_access"),
      remote_operation: flows.countOf(flow, "nak_remote_operation"),
    },
    messages: {
      send: counts.send[flow] * delivered,
      write: counts.write[flow] * delivered,
      read: counts.read[flow] * delivered,
      atomic: counts.atomic[flow] * delivered,
    },
    bytes: counts.bytes[flow] * delivered,
    goodput_bytes_per_second: goodputOf(flows, flow),
    ack_latency: clock.hasTimes ? latencyOf(flows, flow) : null,
    longest_stall: stallOf(flows, clock, flow),
    problems,
    causes: problems.map((problem) => explain(diagnosis, clock, flow, problem)),
  };
}
