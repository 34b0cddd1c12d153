// What is known of each flow. A flow is a row's number, and its members are in columns.
import type { PacketRecord } from "../../../protocol/core/packet-record.ts";
import { RecordWord } from "../../../protocol/schema/packet-record.ts";
import { ColumnTable, f32, f64, hashOf, i32, NONE, RowIndex, u16, u32, u8 } from "./columns.ts";
import { Hosts } from "./hosts.ts";

/** The most flows that are followed. */
export const MAX_FLOWS = 1 << 20;

export const NO_QP = -1;

/** What is counted for each flow, with the frame of the first time. */
export const INCIDENTS = [
  "gap",
  "marked",
  "marked_response",
  "cnp",
  "nak_sequence",
  "nak_not_ready",
  "nak_invalid_request",
  "nak_remote_access",
  "nak_remote_operation",
  "request_lost_before",
  "request_lost_after",
  "request_lost",
  "response_lost_before",
  "response_lost_after",
  "response_lost",
  "timeout",
  "reordered",
  "psn_reused",
  "too_big",
] as const;

export type Incident = (typeof INCIDENTS)[number];

export type Tally = Readonly<{ count: Uint32Array; frame: Uint32Array }>;

/** Where `sourceQp` comes from. `Guess` means that another flow fitted the responses as well. */
export const Pairing = { None: 0, Guess: 1, Psn: 2, Connect: 3, Header: 4 } as const;

/** One packet's part in a flow, for those who tell a flow's story or draw it. */
export type FlowStep =
  | Incident
  | "request"
  | "retransmission"
  | "late_request"
  | "response"
  | "rewind"
  | "stall";

/** `amount` is the PSNs of a request or a gap, or the nanoseconds of a stall. `packet` is valid only during the call. */
export type FlowObserver = (
  flow: number,
  step: FlowStep,
  packet: PacketRecord,
  amount: number,
  flows: FlowTable,
) => void;

export class FlowTable {
  readonly rows = new ColumnTable(MAX_FLOWS);
  readonly hosts = new Hosts(2 * MAX_FLOWS);

  readonly ends = this.rows.columns({
    source: i32(),
    destination: i32(),
    /** `NO_QP` where only the responses are in the capture. */
    destinationQp: i32(),
    sourceQp: i32(),
    pairing: u8(),
    /** A `Service`. */
    service: u8(),
    /** Those of the first request, each plus 1, so that 0 is none. */
    udpPort: i32(),
    vlanTag: i32(),
    dscp: u8(),
    /** 0 while it is unknown. */
    mtu: u16(),
  });

  readonly counts = this.rows.columns({
    packets: u32(),
    retransmitted: u32(),
    responses: u32(),
    /** Second sightings of a packet. */
    copies: u32(),
    /** PSNs that were acknowledged, but that the capture lacks. */
    uncaptured: u32(),
    send: u32(),
    write: u32(),
    read: u32(),
    atomic: u32(),
    bytes: f64(),
    /** The largest payload that is known to have arrived. */
    largestDelivered: u16(),
    firstFrame: u32(),
  });

  /** In nanoseconds, as `PacketRecord.time`. */
  readonly times = this.rows.columns({
    first: f64(),
    last: f64(),
    lastResponse: f64(),
    firstIncident: f64(),
    lastIncident: f64(),
    latencies: u32(),
    latencySum: f64(),
    latencyMin: f32(),
    latencyMax: f32(),
    stall: f64(),
    stallStart: f64(),
    stallFrame: u32(),
  });

  /** Each is a PSN. */
  readonly sequence = this.rows.columns({
    first: i32(),
    /** The one after the highest that a request has covered. */
    next: i32(),
    /** The lowest that no response has covered. */
    unacknowledged: i32(),
  });

  /** The details of the incidents that end a flow. */
  readonly faults = this.rows.columns({
    /** The payload and the opcode of the packet that was refused or was too big. */
    payload: u16(),
    opcode: u8(),
    /** The frame and the PSN of the refused request. */
    earlierFrame: u32(),
    psn: i32(),
    router: i32(),
    routerMtu: u16(),
  });

  /** The first PSN that was used again for other data, and the frame of its earlier use if that is known. */
  readonly reuse = this.rows.columns({ psn: i32(), earlierFrame: u32() });

  readonly tallies = Object.fromEntries(
    INCIDENTS.map((incident) => [incident, this.rows.columns({ count: u32(), frame: u32() })]),
  ) as Readonly<Record<Incident, Tally>>;

  /** Whether a flow has had any incident. It spares most flows a look at every tally. */
  readonly marks = this.rows.columns({ hasIncident: u8(), isMerged: u8() });

  readonly #observer: FlowObserver | undefined;
  readonly #byDestinationQp = new RowIndex(this.rows);
  /** The packets of a message come together, and a look into the large index misses the cache. */
  #latestFound = NONE;

  constructor(observer?: FlowObserver) {
    this.#observer = observer;
  }

  /** The latest flow to this QP. A UD QP has a flow from each `sourceQp`; for others leave that out. */
  find(source: number, destination: number, destinationQp: number, sourceQp: number = NO_QP): number {
    const latest = this.#latestFound;
    if (latest !== NONE && this.#hasEnds(latest, source, destination, destinationQp, sourceQp)) return latest;
    const index = this.#byDestinationQp;
    let flow = index.first(hashOf(source, destination ^ sourceQp << 8, destinationQp));
    while (flow !== NONE && !this.#hasEnds(flow, source, destination, destinationQp, sourceQp)) flow = index.next(flow);
    return this.#latestFound = flow;
  }

  #hasEnds(flow: number, source: number, destination: number, destinationQp: number, sourceQp: number): boolean {
    const { ends } = this;
    return ends.destinationQp[flow] === destinationQp && ends.source[flow] === source &&
      ends.destination[flow] === destination &&
      (ends.pairing[flow] === Pairing.Header ? ends.sourceQp[flow] : NO_QP) === sourceQp;
  }

  /** Returns `NONE` once there are `MAX_FLOWS`. The new flow takes the place of any earlier one to that QP. */
  add(source: number, destination: number, destinationQp: number, sourceQp: number = NO_QP): number {
    const earlier = destinationQp === NO_QP ? NONE : this.find(source, destination, destinationQp, sourceQp);
    const flow = this.rows.addRow();
    if (flow === NONE) return NONE;
    const { ends } = this;
    ends.source[flow] = source;
    ends.destination[flow] = destination;
    ends.destinationQp[flow] = destinationQp;
    ends.sourceQp[flow] = sourceQp;
    if (sourceQp !== NO_QP) ends.pairing[flow] = Pairing.Header;
    if (destinationQp === NO_QP) return flow;
    const hash = hashOf(source, destination ^ sourceQp << 8, destinationQp);
    if (earlier !== NONE) this.#byDestinationQp.remove(hash, earlier);
    this.#byDestinationQp.add(hash, flow);
    this.#latestFound = flow;
    return flow;
  }

  /** Takes a flow's transport, marking and first PSN from its first request. */
  begin(flow: number, packet: PacketRecord): void {
    const { ends, sequence } = this;
    ends.service[flow] = packet.opcode >> 5;
    ends.udpPort[flow] = packet.udpPort + 1;
    ends.vlanTag[flow] = packet.word(RecordWord.Vlan) + 1;
    ends.dscp[flow] = packet.word(RecordWord.Dscp) + 1;
    sequence.first[flow] = sequence.next[flow] = sequence.unacknowledged[flow] = packet.psn;
  }

  /** Extends the flow's time to this packet. */
  touch(flow: number, { frame, time }: PacketRecord): void {
    const { counts, times } = this;
    if (counts.firstFrame[flow] === 0) {
      counts.firstFrame[flow] = frame;
      times.first[flow] = times.last[flow] = time;
    } else if (time > times.last[flow]) {
      times.last[flow] = time;
    }
  }

  /** Counts an incident at this packet, and tells the observer. */
  note(flow: number, incident: Incident, packet: PacketRecord, amount: number = 1): void {
    this.tally(flow, incident, 1, packet.frame, packet.time);
    this.announce(flow, incident, packet, amount);
  }

  announce(flow: number, step: FlowStep, packet: PacketRecord, amount: number): void {
    this.#observer?.(flow, step, packet, amount, this);
  }

  tally(flow: number, incident: Incident, count: number, frame: number, time: number): void {
    const tally = this.tallies[incident];
    if (tally.count[flow] === 0 || frame < tally.frame[flow]) tally.frame[flow] = frame;
    tally.count[flow] += count;
    const { times, marks } = this;
    if (!marks.hasIncident[flow] || time < times.firstIncident[flow]) times.firstIncident[flow] = time;
    if (!marks.hasIncident[flow] || time > times.lastIncident[flow]) times.lastIncident[flow] = time;
    marks.hasIncident[flow] = 1;
  }

  /** Takes back incidents that a later packet explained otherwise. */
  retract(flow: number, incident: Incident, count: number = 1): void {
    const tally = this.tallies[incident];
    tally.count[flow] -= Math.min(count, tally.count[flow]);
  }

  countOf(flow: number, incident: Incident): number {
    return this.marks.hasIncident[flow] ? this.tallies[incident].count[flow] : 0;
  }

  frameOf(flow: number, incident: Incident): number {
    return this.tallies[incident].frame[flow];
  }

  /** Gives `flow` the responses that came before its first request, which `other` has held. */
  merge(other: number, flow: number): void {
    for (const incident of INCIDENTS) {
      const count = this.countOf(other, incident);
      if (count > 0) this.tally(flow, incident, count, this.frameOf(other, incident), this.times.firstIncident[other]);
    }
    this.counts.responses[flow] += this.counts.responses[other];
    this.marks.isMerged[other] = 1;
  }
}
