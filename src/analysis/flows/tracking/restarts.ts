// Tells when a QP's number has passed to a new connection, in a capture that lacks the connect.
import type { PacketRecord } from "../../../protocol/core/packet-record.ts";
import { u8 } from "./columns.ts";
import type { FlowTable } from "./flow-table.ts";
import { psnDistance } from "./psn.ts";
import type { ReliableFlows } from "./reliable.ts";

/** A request this far before or beyond a flow's PSNs starts a new connection. */
const RESTART_BEHIND = 1 << 18;
const RESTART_AHEAD = 1 << 20;
/** After a pause as long as a job takes to start, lesser signs are enough. */
const PAUSE_NS = 1e9;
/** This one is for a flow that was stuck, and so cannot have got far. */
const RESTART_AHEAD_WHEN_STUCK = 1 << 12;

export class RestartDetector {
  readonly #flows: FlowTable;
  readonly #reliable: ReliableFlows;
  readonly #state;

  constructor(flows: FlowTable, reliable: ReliableFlows) {
    this.#flows = flows;
    this.#reliable = reliable;
    // Some adapters spread one connection over many UDP source ports.
    this.#state = flows.rows.columns({ hasManyPorts: u8() });
  }

  /** Call it for each request to a flow that has had one. */
  isOtherConnection(flow: number, packet: PacketRecord): boolean {
    const { ends, times } = this.#flows;
    if (ends.service[flow] !== packet.opcode >> 5) return true;
    if (packet.service === "UD" || packet.service === "DC") return false;
    const hasOtherPort = ends.udpPort[flow] !== packet.udpPort + 1;
    const hasPaused = packet.time - times.last[flow] >= PAUSE_NS;
    if (this.#isFarAway(flow, packet, hasPaused)) return true;
    if (!hasOtherPort || this.#state.hasManyPorts[flow]) return false;
    // Linux derives the port from both QP numbers, so another one means another requester.
    if (hasPaused && !this.#isDue(flow, packet.psn)) return true;
    this.#state.hasManyPorts[flow] = 1;
    return false;
  }

  #isFarAway(flow: number, packet: PacketRecord, hasPaused: boolean): boolean {
    const { sequence } = this.#flows;
    const ahead = psnDistance(packet.psn, sequence.next[flow]);
    const maxAhead = hasPaused && this.#reliable.recovery.isStuck(flow) ? RESTART_AHEAD_WHEN_STUCK : RESTART_AHEAD;
    if (ahead >= 0) return ahead > maxAhead && !this.#reliable.reads.isUnsettled(flow);
    // A retransmission goes back to what is unacknowledged, which after a long read is far behind.
    const sinceAcknowledged = psnDistance(packet.psn, sequence.unacknowledged[flow]);
    return -ahead > RESTART_BEHIND && !(packet.operation!.verb === "read" && sinceAcknowledged > -RESTART_BEHIND);
  }

  /** Whether the flow could send this PSN next, as a new request or as a retry. Many programs start every QP alike. */
  #isDue(flow: number, psn: number): boolean {
    const { first, unacknowledged } = this.#flows.sequence;
    const isPastStart = psnDistance(psn, first[flow]) > 0 || psnDistance(psn, unacknowledged[flow]) >= 0;
    return isPastStart && psnDistance(psn, this.#reliable.reads.furthestNext(flow)) <= 0;
  }
}
