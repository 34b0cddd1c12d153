// Pairs replies with requests. Sequence numbers repeat, so order, the socket and the subject count too.
import type { NldevAttributes } from "../../protocol/generated/nldev.ts";
import type { NldevMessage } from "../../protocol/messages.ts";
import { NLM_F_ACK, NLM_F_DUMP, NLM_F_MULTI } from "../../protocol/schema/netlink.ts";
import type { Refusal } from "../failures.ts";
import type { Request } from "../questions.ts";
import type { Stamp } from "../source.ts";

export interface Exchange {
  seq: number;
  request: Request;
  replies: NldevAttributes[];
  refusal?: Refusal;
  /** False where the start or the end is missing, or a part was malformed. */
  isComplete: boolean;
}

export interface TimedExchange {
  exchange: Exchange;
  /** When it ended. */
  stamp: Stamp;
}

interface Pending extends Exchange {
  /** The socket, known from the first reply. */
  portId?: number;
  wantsAck: boolean;
  /** The request is not in the capture, and was inferred from a reply. */
  isImplied?: boolean;
  /** A reply was cut short, perhaps together with the `DONE` behind it. */
  isCut?: boolean;
  /** Only the acknowledgement is still to come. */
  isAnswered?: boolean;
}

/** Requests that are never answered must not pile up. */
const MAX_PENDING = 256;
/** The requests whose replies have another command. */
const ANSWERED_AS: Readonly<Record<string, Request["command"]>> = { PORT_GET: "GET", STAT_DEL: "STAT_SET" };

export function replyCommandOf(command: Request["command"]): Request["command"] {
  return ANSWERED_AS[command] ?? command;
}

function agree(asked: NldevAttributes, replied: NldevAttributes | undefined, key: "dev_index" | "port_index"): boolean {
  return asked[key] === undefined || replied?.[key] === undefined || asked[key] === replied[key];
}

function canAnswer({ request, isAnswered }: Pending, message: NldevMessage): boolean {
  const { command, attributes, isDump = false } = request;
  if (message.command === "DONE") return isDump;
  if (message.command === "ERROR") {
    const echo = message.request;
    return (echo?.command ?? command) === command && agree(attributes, echo?.attributes, "dev_index");
  }
  if (isAnswered || (message.command !== command && message.command !== ANSWERED_AS[command])) return false;
  if (message.command === "GET" && (command === "PORT_GET") !== (message.attributes.port_state !== undefined)) {
    return false;
  }
  return isDump === ((message.flags & NLM_F_MULTI) !== 0) && agree(attributes, message.attributes, "dev_index") &&
    (command === "GET" || agree(attributes, message.attributes, "port_index"));
}

/** What must have been asked, for a reply whose request came before the capture began. */
function impliedRequest({ command, attributes, flags }: NldevMessage): Request | undefined {
  if (command === "DONE" || command === "ERROR" || command === "NOOP" || command === "OVERRUN") return undefined;
  const { res_mr, res_mrn, stat_counter, stat_mode, port_state } = attributes;
  const isDump = (flags & NLM_F_MULTI) !== 0;
  const counted = res_mr ?? res_mrn;
  const stat_res = counted !== undefined ? "RES_MR" : (stat_counter ?? stat_mode) !== undefined ? "RES_QP" : undefined;
  return {
    command: command === "GET" && port_state !== undefined ? "PORT_GET" : command,
    attributes: { ...isDump ? { dev_index: attributes.dev_index } : attributes, stat_res },
    isDump,
  };
}

export class Pairing {
  readonly #pending: Pending[] = [];
  #lastAnswered: Pending | undefined;
  readonly #emit: (exchange: Exchange) => void;

  /** `emit` gets each exchange as it ends. */
  constructor(emit: (exchange: Exchange) => void) {
    this.#emit = emit;
  }

  /** For a reply, returns the request that it answers, if that is in the capture. */
  add(message: NldevMessage): Request | undefined {
    if (message.direction === "request") {
      this.#open(message);
      return undefined;
    }
    const pending = this.#find(message) ?? this.#adopt(message);
    if (pending) this.#answer(pending, message);
    return pending?.isImplied ? undefined : pending?.request;
  }

  /** Takes the end of a datagram that is too short to be a message. It follows the last reply, or is the next. */
  addFragment(): void {
    const answered = this.#lastAnswered;
    const pending = answered && this.#pending.includes(answered) ? answered : this.#pending.at(-1);
    if (!pending) return;
    pending.isComplete = false;
    pending.isCut = true;
  }

  #answer(pending: Pending, message: NldevMessage): void {
    this.#lastAnswered = pending;
    pending.portId = message.port_id;
    if (message.error) pending.isComplete = false;
    pending.isCut = message.error?.code === "cut_short";
    if (message.command === "DONE" || message.command === "ERROR") return this.#end(pending, message);
    pending.replies.push(message.attributes);
    if (pending.request.isDump) return;
    this.#emit(pending);
    pending.isAnswered = true;
    if (!pending.wantsAck) this.#remove(pending);
  }

  /** Gives up on what is still open. */
  finish(): void {
    while (this.#pending.length > 0) this.#abandon(this.#pending[0]);
  }

  #open({ command, attributes, flags, seq, error }: NldevMessage): void {
    for (const pending of this.#pending.filter(({ isCut }) => isCut)) this.#abandon(pending);
    const request = { command: command as Request["command"], attributes, isDump: (flags & NLM_F_DUMP) !== 0 };
    this.#push({ seq, request, replies: [], isComplete: !error, wantsAck: (flags & NLM_F_ACK) !== 0 });
  }

  #push(pending: Pending): Pending {
    if (this.#pending.push(pending) > MAX_PENDING) this.#abandon(this.#pending[0]);
    return pending;
  }

  #find(message: NldevMessage): Pending | undefined {
    const bound = this.#pending.find(({ portId, seq }) => portId === message.port_id && seq === message.seq);
    if (bound && canAnswer(bound, message)) return bound;
    // Its socket has gone on to something else.
    if (bound) this.#abandon(bound);
    return this.#pending.find((one) => one.portId === undefined && one.seq === message.seq && canAnswer(one, message));
  }

  #adopt(message: NldevMessage): Pending | undefined {
    const request = impliedRequest(message);
    if (!request) return undefined;
    const isComplete = !request.isDump;
    return this.#push({ seq: message.seq, request, replies: [], isComplete, wantsAck: true, isImplied: true });
  }

  #end(pending: Pending, { errno, extended_ack }: NldevMessage): void {
    this.#remove(pending);
    if (pending.isAnswered) return;
    if (errno) pending.refusal = { errno, message: extended_ack?.message };
    this.#emit(pending);
  }

  #abandon(pending: Pending): void {
    this.#remove(pending);
    const hasBegun = pending.replies.length > 0 || pending.isCut;
    if (hasBegun && !pending.isAnswered) this.#emit({ ...pending, isComplete: false });
  }

  #remove(pending: Pending): void {
    this.#pending.splice(this.#pending.indexOf(pending), 1);
  }
}
