// Hands each packet of a capture to its flow. Memory follows the number of flows, not of packets.
import { PacketRecord } from "../../../protocol/core/packet-record.ts";
import type { MadMessage } from "../../../protocol/messages.ts";
import { RecordFlag, RecordKind, RecordWord } from "../../../protocol/schema/packet-record.ts";
import { isResponse, Opcode, Service } from "../../../protocol/schema/transport.ts";
import { NONE } from "./columns.ts";
import { ConnectPairing } from "./connects.ts";
import { CopyDetector } from "./copies.ts";
import { type FlowObserver, FlowTable, NO_QP, Pairing } from "./flow-table.ts";
import { HAS_FIRST, MessageCounter } from "./message-counter.ts";
import { bytesOf, shapeOf } from "./outstanding.ts";
import { ResponsePairing } from "./pairing.ts";
import { Pauses } from "./pauses.ts";
import { psnAdd, psnDistance } from "./psn.ts";
import { RecentPackets } from "./recent-packets.ts";
import { nakOf, ReliableFlows } from "./reliable.ts";
import { RestartDetector } from "./restarts.ts";

/** How many of the latest packets are searched for the one that an ICMP error quotes without its transport header. */
const MAX_QUOTE_SEARCH = 1024;

/** Without its syndrome, it may be a NAK. */
function isCutAcknowledgement({ operation, service, syndrome }: PacketRecord): boolean {
  return syndrome < 0 && operation?.verb === "acknowledge" && service !== "DC";
}

export class FlowTracker {
  readonly packet = new PacketRecord();
  readonly flows: FlowTable;
  readonly reliable: ReliableFlows;
  readonly pauses = new Pauses();
  /** Packets that no flow accounts for in full. */
  readonly leftOut = {
    /** Of flows beyond `MAX_FLOWS`. */
    overLimit: 0,
    /** Responses whose requests the capture lacks. */
    unpaired: 0,
    unknownOpcode: 0,
    dc: 0,
    /** Packets that the capture cut within their transport headers. */
    cut: 0,
    /** Those of them that are acknowledgements. */
    cutAcknowledgements: 0,
  };
  /** The packets of flows, and the times of the first and the last. */
  packets = 0;
  start = Infinity;
  end = -Infinity;

  readonly #recent = new RecentPackets();
  readonly #messages: MessageCounter;
  readonly #copies: CopyDetector;
  readonly #pairing: ResponsePairing;
  readonly #connects: ConnectPairing;
  readonly #restarts: RestartDetector;
  /** The hosts of the latest record. */
  #source = NONE;
  #destination = NONE;
  #tooBig = { router: NONE, mtu: 0 };

  constructor(observer?: FlowObserver) {
    this.flows = new FlowTable(observer);
    this.#messages = new MessageCounter(this.flows);
    this.#copies = new CopyDetector(this.flows, this.#recent);
    this.reliable = new ReliableFlows(this.flows, this.#recent, this.#messages);
    this.#pairing = new ResponsePairing(this.flows, this.reliable);
    this.#connects = new ConnectPairing(this.flows, this.#pairing);
    this.#restarts = new RestartDetector(this.flows, this.reliable);
  }

  /** Takes a run of the core's packet records. */
  addRecords(run: Uint8Array): void {
    const { packet, flows: { hosts } } = this;
    for (packet.open(run); packet.next();) {
      const { kind } = packet;
      if (kind === RecordKind.Pfc || kind === RecordKind.Pause) {
        this.pauses.add(packet);
      } else if (kind === RecordKind.TooBig) {
        this.#tooBig = { router: hosts.idOf(packet, RecordWord.Source), mtu: packet.length };
      } else {
        if (!packet.repeatsAddresses()) {
          this.#source = hosts.idOf(packet, RecordWord.Source);
          this.#destination = hosts.idOf(packet, RecordWord.Destination);
        }
        if (this.#source === NONE || this.#destination === NONE) this.leftOut.overLimit++;
        else if (kind === RecordKind.Transport) this.#addTransport(packet);
        else if (kind === RecordKind.Quoted) this.#addQuote(packet);
      }
    }
  }

  /** Takes a MAD of connection management, right after the records that came before it. */
  addConnect(mad: MadMessage): void {
    if (this.#source !== NONE && this.#destination !== NONE) this.#connects.add(mad, this.#source, this.#destination);
  }

  /** Call it once, after the last packet. */
  finish(): void {
    const { rows, counts, sequence } = this.flows;
    for (let flow = 1; flow <= rows.count; flow++) {
      if (counts.responses[flow] === 0 || counts.packets[flow] === 0) continue;
      if (this.reliable.recovery.lacksReadData(flow)) this.reliable.unfinishedReads.takeBack(flow);
      if (psnDistance(sequence.unacknowledged[flow], this.reliable.reads.furthestNext(flow)) <= 0) continue;
      this.#messages.finish(flow, sequence.unacknowledged[flow]);
    }
  }

  #addTransport(packet: PacketRecord): void {
    const { operation, opcode, service } = packet;
    this.packets++;
    if (packet.time < this.start) this.start = packet.time;
    if (packet.time > this.end) this.end = packet.time;
    if (packet.has(RecordFlag.HeadersCut)) this.leftOut.cut++;
    if (isCutAcknowledgement(packet)) this.leftOut.cutAcknowledgements++;
    if (service === "DC") this.leftOut.dc++;
    if (opcode === Opcode.RoceCnp || opcode === Opcode.InfiniBandCnp) this.#addCnp(packet);
    else if (operation && !isResponse(operation)) this.#addRequest(packet);
    else if (operation && (service === "RC" || service === "XRC")) this.#addResponse(packet);
    else if (service !== "DC") this.leftOut.unknownOpcode++;
  }

  #flowOfRequest(packet: PacketRecord): number {
    const { flows } = this;
    let flow = flows.find(this.#source, this.#destination, packet.destinationQp, packet.sourceQp);
    const isRestart = flow !== NONE && flows.counts.packets[flow] > 0 && this.#restarts.isOtherConnection(flow, packet);
    if (isRestart) this.#pairing.retire(flow);
    if (flow === NONE || isRestart) {
      flow = flows.add(this.#source, this.#destination, packet.destinationQp, packet.sourceQp);
    }
    if (flow === NONE || flows.counts.packets[flow] > 0) return flow;
    flows.begin(flow, packet);
    if (packet.service === "RC" || packet.service === "XRC") {
      this.reliable.begin(flow, packet);
      this.#pairing.offer(flow);
    } else if (packet.sourceQp !== NO_QP) {
      // CNPs go to that QP.
      this.#pairing.pair(flow, packet.sourceQp, Pairing.Header);
    }
    return flow;
  }

  #addRequest(packet: PacketRecord): void {
    const { flows } = this;
    const flow = this.#flowOfRequest(packet);
    if (flow === NONE) return void this.leftOut.overLimit++;
    if (this.#copies.isCopy(flow, packet, true)) return;
    flows.touch(flow, packet);
    flows.counts.packets[flow]++;
    const { service } = packet;
    if (service === "RC" || service === "XRC") this.reliable.addRequest(flow, packet);
    else this.#addUnacknowledged(flow, packet);
    if (packet.has(RecordFlag.Congested)) flows.note(flow, "marked", packet);
    this.#recent.add(flow, packet);
  }

  /** A UD sender counts its PSNs across all its peers, and a DC target hears many senders: only UC has a sequence. */
  #addUnacknowledged(flow: number, packet: PacketRecord): void {
    const { flows } = this;
    const messages = this.#messages;
    const shape = shapeOf(packet);
    const skipped = packet.service === "UC" ? psnDistance(packet.psn, flows.sequence.next[flow]) : 0;
    if (skipped < 0) {
      flows.counts.retransmitted[flow]++;
      flows.note(flow, "reordered", packet);
      return flows.announce(flow, "late_request", packet, 1);
    }
    if (skipped > 0) flows.note(flow, "gap", packet, skipped);
    flows.sequence.next[flow] = psnAdd(packet.psn, 1);
    flows.announce(flow, "request", packet, 1);
    if (packet.service === "DC") return;
    if (skipped > 0 || packet.service === "UD") messages.abandon(flow);
    this.reliable.reads.learnMtu(flow, packet);
    if (shape & HAS_FIRST || messages.isOpen(flow)) {
      messages.add(flow, packet.psn, 1, shape, bytesOf(packet, shape), packet.length);
    }
  }

  /** A NAK or a CNP must not go unseen for lack of its requests, so it gets a flow that has only responses. */
  #addFlowOfResponses(packet: PacketRecord): number {
    const flow = this.flows.add(this.#destination, this.#source, NO_QP);
    if (flow === NONE) {
      this.leftOut.overLimit++;
    } else {
      this.flows.ends.service[flow] = packet.service ? packet.opcode >> 5 : Service.RC;
      this.#pairing.pair(flow, packet.destinationQp, Pairing.Psn);
    }
    return flow;
  }

  #addResponse(packet: PacketRecord): void {
    const { flows } = this;
    const isNak = nakOf(packet) !== undefined;
    const isMarked = packet.has(RecordFlag.Congested);
    let flow = this.#pairing.flowOf(this.#destination, this.#source, packet);
    if (flow === NONE && !isNak) return void this.leftOut.unpaired++;
    if (flow === NONE) flow = this.#addFlowOfResponses(packet);
    if (flow === NONE || this.#copies.isCopy(flow, packet, false)) return;
    if (isNak || isCutAcknowledgement(packet)) this.#copies.noteNak(flow, packet);
    flows.touch(flow, packet);
    flows.counts.responses[flow]++;
    flows.times.lastResponse[flow] = packet.time;
    this.reliable.addResponse(flow, packet);
    if (isMarked) flows.note(flow, "marked_response", packet);
    this.#recent.add(flow, packet);
  }

  /** A CNP goes to the QP that sent the marked packet: the requester, or for a read's data the responder. */
  #addCnp(packet: PacketRecord): void {
    const { flows } = this;
    let flow = this.#pairing.known(this.#destination, this.#source, packet.destinationQp);
    const reading = flows.find(this.#source, this.#destination, packet.destinationQp);
    const isIdle = (each: number): boolean => each === NONE || flows.counts.packets[each] === 0;
    if (isIdle(flow) && !isIdle(reading)) flow = reading;
    if (flow === NONE) flow = this.#addFlowOfResponses(packet);
    if (flow === NONE || this.#copies.isCopy(flow, packet, false)) return;
    flows.touch(flow, packet);
    flows.note(flow, "cnp", packet);
    this.#recent.add(flow, packet);
  }

  #flowOfQuote(packet: PacketRecord): number {
    const { flows } = this;
    if (packet.has(RecordFlag.NoTransport)) {
      const { source, destination, udpPort } = flows.ends;
      return this.#recent.latestFlows(MAX_QUOTE_SEARCH).find((flow) =>
        source[flow] === this.#source && destination[flow] === this.#destination && udpPort[flow] === packet.udpPort + 1
      ) ?? NONE;
    }
    if (!packet.operation) return NONE;
    if (!isResponse(packet.operation)) {
      const flow = flows.find(this.#source, this.#destination, packet.destinationQp, packet.sourceQp);
      return flow === NONE ? flows.add(this.#source, this.#destination, packet.destinationQp, packet.sourceQp) : flow;
    }
    return this.#pairing.flowOf(this.#destination, this.#source, packet);
  }

  #addQuote(packet: PacketRecord): void {
    const { flows } = this;
    const flow = this.#flowOfQuote(packet);
    if (flow === NONE) return;
    flows.touch(flow, packet);
    flows.faults.router[flow] = this.#tooBig.router;
    flows.faults.routerMtu[flow] = Math.min(this.#tooBig.mtu, 0xffff);
    flows.faults.payload[flow] = packet.payload;
    flows.note(flow, "too_big", packet, this.#tooBig.mtu);
  }
}
