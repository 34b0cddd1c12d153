// What the analysis of a wire capture returns. The keys are those of `flows -j`.
import type { RdmamonError } from "../../base/errors.ts";
import type { Connect } from "../../protocol/mad/connects.ts";

/** A cause of trouble. Later releases may add more. */
export type FlowProblem =
  | "remote_access"
  | "invalid_request"
  | "remote_operation"
  | "path_mtu"
  | "psn_reused"
  | "no_answer"
  | "loss"
  | "not_ready"
  | "reordering"
  | "congestion"
  | "paused";

/** One of a flow's problems, explained. */
export interface FlowCause {
  problem: FlowProblem;
  /** `critical` ends or corrupts the connection, `warning` slows it, and a `note` is too rare to matter. */
  severity: "note" | "warning" | "critical";
  /** The cause, in a sentence or two. */
  summary: string;
  /** The packet to look at, counted from 1. */
  frame: number;
  /** What to try. */
  advice: string;
}

/** The requests that were sent to one QP, with their responses. What the capture does not show is null. */
export interface Flow {
  /** An IP address, a GID, or such as `lid:3`. In a tunnel, the inner one. */
  source: string;
  destination: string;
  source_qp: number | null;
  /** Null where the capture holds only NAKs or CNPs, and none of the requests. */
  destination_qp: number | null;
  /** `guess` means that the responses' PSNs fitted another flow as well. */
  source_qp_from: "connect" | "psn" | "guess" | "header" | null;
  transport: "RC" | "UC" | "UD" | "XRC" | "DC";
  /** Those of the first request. */
  dscp: number | null;
  vlan: number | null;
  udp_source_port: number | null;
  /** From a connect, or from a message of several packets. */
  mtu: number | null;
  first_frame: number;
  /** ISO 8601. */
  first: string | null;
  last: string | null;
  /** Request packets. A packet that the capture holds twice counts once, and again in `copies`. */
  packets: number;
  responses: number;
  copies: number;
  /** Request packets whose PSN an earlier request had reached or passed. */
  retransmitted: number;
  /** Times that a request's PSN lay beyond the next one due. */
  gaps: number;
  /** Request packets that were acknowledged, but that the capture lacks. */
  uncaptured: number;
  /** Request packets that were marked as congested. */
  ecn_marked: number;
  cnps: number;
  naks: {
    sequence: number;
    not_ready: number;
    invalid_request: number;
    remote_access: number;
    remote_operation: number;
  };
  /** Those that were acknowledged or answered, each once. For UC and UD, those that were seen whole. */
  messages: { send: number; write: number; read: number; atomic: number };
  /** The payload of those messages. */
  bytes: number;
  /** Those bytes over the time from the flow's first packet to its last. */
  goodput_bytes_per_second: number | null;
  /** From a request to its response, as seen at the place of capture. Retransmitted requests are left out. */
  ack_latency: { samples: number; min_ns: number; mean_ns: number; max_ns: number } | null;
  /** The longest time that the flow waited without progress. */
  longest_stall: { duration_ns: number; start: string | null; frame: number } | null;
  /** Causes, not their consequences, the most serious first. Empty for a sound flow. */
  problems: FlowProblem[];
  causes: FlowCause[];
  /** The flow's story, if one of its QPs was asked for. */
  events?: FlowEvent[];
}

/** One step in a flow's story. A run of like packets is one event. */
export interface FlowEvent {
  frame: number;
  time: string | null;
  /** Such as `traffic`, `gap`, `nak`, `retransmission` or `stall`. */
  event: string;
  psn: number | null;
  packets: number;
  summary: string;
}

/** The pause or PFC frames of one sender for one priority. */
export interface PauseSource {
  /** The MAC address. */
  source: string | null;
  /** Null for a pause of the whole link. */
  priority: number | null;
  /** Frames that ask for a pause. Those that end one are not counted. */
  frames: number;
  first_frame: number;
  first: string | null;
  last: string | null;
  /** The longest time for which each pause was renewed before it could have run out. */
  longest_run_ns: number;
  /** Whether they are many or long enough to hold traffic up. */
  is_heavy: boolean;
}

/** Trouble that is confined to one pair of hosts, or to one UDP source port, and so points at one path. */
export interface SuspectPath {
  /** Null where the port is troubled between several pairs of hosts. */
  hosts: [string, string] | null;
  udp_source_port: number | null;
  /** The troubled flows on the path, and the flows that it was compared with. */
  flows: number;
  other_flows: number;
  summary: string;
  advice: string;
}

export type { Connect };

export interface FlowReport {
  /**
   * Troubled flows first, then the others in the order of the capture. Each object is made as it is asked for, so that
   * a million flows need little memory. It can be iterated more than once.
   */
  flows: Iterable<Flow>;
  flow_count: number;
  troubled_count: number;
  /** The RoCE and InfiniBand packets that hold no MAD, and the times of the first and the last. */
  packets: number;
  first: string | null;
  last: string | null;
  pauses: PauseSource[];
  suspect_paths: SuspectPath[];
  /** The connects that were rejected or not answered. */
  failed_connects: Connect[];
  /** What the capture does not let the analysis see, in whole sentences. */
  remarks: string[];
  /** Where the capture is cut short or damaged. The report covers what came before. */
  damage?: RdmamonError;
}

export interface FlowOptions {
  /** Only packets from and up to these times: a `Date`, ISO 8601, or an offset from the first packet such as `+12s`. */
  since?: string | Date;
  until?: string | Date;
  /** Only the flows that have this QP at either end, each with its `events`. */
  qp?: number;
}
