// Tells the story of the flows at one QP, event by event. A run of like packets is one event.
import { plural } from "../../base/text/plural.ts";
import type { PacketRecord } from "../../protocol/core/packet-record.ts";
import { opcodeName } from "../../protocol/schema/transport.ts";
import { type CaptureClock, formatNanoseconds } from "./clock.ts";
import { LOSS_PHRASES } from "./explanations.ts";
import { type FlowStep, type FlowTable, NO_QP, Pairing } from "./tracking/flow-table.ts";
import { psnAdd } from "./tracking/psn.ts";
import type { FlowEvent } from "./types.ts";

export const MAX_EVENTS = 100_000;
/** A flow's source QP is known only from its first response. Until then, so many flows keep their events. */
const MAX_UNPAIRED_FLOWS = 10_000;
const MAX_UNPAIRED_EVENTS = 64;
/** A wait is told as a stall if it is this long, and this many times the flow's mean latency. */
const MIN_STALL_NS = 1e6;
const MIN_STALL_FACTOR = 10;

const NAK_PHRASES: Readonly<Partial<Record<FlowStep, string>>> = {
  nak_sequence: "Sequence NAK: the responder still expects",
  nak_not_ready: "RNR NAK: the responder has no receive posted for",
  nak_invalid_request: "NAK: the responder finds an invalid request at",
  nak_remote_access: "NAK: the responder refuses the key or the address at",
  nak_remote_operation: "NAK: the responder fails to carry out",
};

type RunKind = "traffic" | "retransmission" | "late" | "congestion";

interface Draft {
  frame: number;
  time: number;
  event: string;
  psn: number | null;
  packets: number;
  /** The sentence, or for a run what is said after it. */
  text: string;
  /** For a run: its last PSN, and the responses or CNPs among its packets. */
  lastPsn: number;
  replies: number;
}

interface Story {
  drafts: Draft[];
  runs: Partial<Record<RunKind, Draft>>;
}

function summaryOf({ event, psn, lastPsn, packets, replies, text }: Draft): string {
  const range = psn === lastPsn ? `PSN ${psn}` : `PSNs ${psn} to ${lastPsn}`;
  const requests = packets - replies;
  switch (event) {
    case "traffic": {
      const parts = [
        requests > 0 && `${plural(requests, "new request")} (${range})`,
        replies > 0 && plural(replies, "response"),
      ];
      return `${parts.filter(Boolean).join(" and ")}.`;
    }
    case "retransmission":
      return `${plural(packets, "request")} retransmitted (${range}).${text}`;
    case "late":
      return `${plural(packets, "request")} out of order (${range}).`;
    case "congestion":
      return `${plural(requests, "packet")} marked as congested, and ${plural(replies, "CNP")}.`;
    default:
      return text;
  }
}

export class StoryTeller {
  /** Whether events were left out, since there are `MAX_EVENTS`. */
  isCut = false;
  readonly #qp: number;
  readonly #stories = new Map<number, Story>();
  #eventCount = 0;

  constructor(qp: number) {
    this.#qp = qp;
  }

  concerns({ ends }: FlowTable, flow: number): boolean {
    return ends.destinationQp[flow] === this.#qp || ends.sourceQp[flow] === this.#qp;
  }

  observe(flows: FlowTable, flow: number, step: FlowStep, packet: PacketRecord, amount: number): void {
    const story = this.#storyOf(flows, flow);
    if (!story) return;
    const before = story.drafts.length;
    this.#tell(story, step, packet, step === "stall" && !isStall(flows, flow, amount) ? 0 : amount);
    if (this.concerns(flows, flow)) this.#eventCount += story.drafts.length - before;
  }

  eventsOf(flow: number, clock: CaptureClock): FlowEvent[] {
    return (this.#stories.get(flow)?.drafts ?? []).map((draft) => {
      const { frame, time, event, psn, packets } = draft;
      return { frame, time: clock.iso(time), event, psn, packets, summary: summaryOf(draft) };
    });
  }

  #storyOf(flows: FlowTable, flow: number): Story | undefined {
    let story = this.#stories.get(flow);
    if (this.concerns(flows, flow)) {
      this.isCut ||= this.#eventCount >= MAX_EVENTS;
      if (this.isCut) return undefined;
    } else if (flows.ends.sourceQp[flow] !== NO_QP && flows.ends.pairing[flow] !== Pairing.Guess) {
      this.#stories.delete(flow);
      return undefined;
    } else if (story ? story.drafts.length >= MAX_UNPAIRED_EVENTS : this.#stories.size >= MAX_UNPAIRED_FLOWS) {
      return undefined;
    }
    if (!story) this.#stories.set(flow, story = { drafts: [], runs: {} });
    return story;
  }

  #tell(story: Story, step: FlowStep, packet: PacketRecord, amount: number): void {
    const { psn, frame } = packet;
    const latest = story.drafts.at(-1);
    if (step === "request" || step === "response") {
      extend(story, "traffic", packet, amount, step === "response");
    } else if (step === "retransmission" || step === "late_request") {
      extend(story, step === "retransmission" ? step : "late", packet, amount, false);
    } else if (step === "marked" || step === "marked_response" || step === "cnp") {
      extend(story, "congestion", packet, 1, step === "cnp");
    } else if (step === "stall") {
      if (amount > 0) add(story, "stall", packet, `No progress for ${formatNanoseconds(amount)}.`).packets = 0;
    } else if (step === "rewind") {
      story.runs = { retransmission: add(story, "retransmission", packet, "") };
      story.runs.retransmission!.packets = 0;
    } else if (step === "gap") {
      add(story, "gap", packet, `${plural(amount, "PSN")} skipped, from ${psnAdd(psn, -amount)} on.`);
    } else if (step === "psn_reused") {
      add(story, step, packet, `PSN ${psn} is used again for other data, in a ${opcodeName(packet.opcode)}.`);
    } else if (step === "too_big") {
      add(story, step, packet, `A router drops a packet as too big for its MTU${amount > 0 ? ` of ${amount}` : ""}.`);
    } else if (NAK_PHRASES[step]) {
      add(story, "nak", packet, `${NAK_PHRASES[step]} PSN ${psn}.`);
    } else if (step in LOSS_PHRASES && latest?.frame === frame) {
      latest.text += ` A ${LOSS_PHRASES[step as keyof typeof LOSS_PHRASES]}.`;
    }
  }
}

/** Whether a wait is long enough to be told. */
export function isStall({ times }: FlowTable, flow: number, duration: number): boolean {
  return duration >= MIN_STALL_NS && duration * times.latencies[flow] >= times.latencySum[flow] * MIN_STALL_FACTOR;
}

function draftAt({ frame, time, psn }: PacketRecord, event: string, text: string): Draft {
  return { frame, time, event, psn, packets: 1, text, lastPsn: psn, replies: 0 };
}

/** An event that stands alone, and ends every run. */
function add(story: Story, event: string, packet: PacketRecord, text: string): Draft {
  const draft = draftAt(packet, event, text);
  story.drafts.push(draft);
  story.runs = {};
  return draft;
}

function extend(story: Story, kind: RunKind, packet: PacketRecord, span: number, isReply: boolean): void {
  let run = story.runs[kind];
  if (!run) {
    run = story.runs[kind] = { ...draftAt(packet, kind, ""), psn: null, packets: 0 };
    story.drafts.push(run);
  }
  run.packets++;
  if (isReply) run.replies++;
  if (isReply || kind === "congestion") return;
  run.psn ??= packet.psn;
  run.lastPsn = psnAdd(packet.psn, span - 1);
}
