// Sends requests to the kernel and collects the replies. A device that hangs holds up only its own requests.
import { decodeNetlink } from "../../protocol/core/netlink.ts";
import type { NldevAttributes } from "../../protocol/generated/nldev.ts";
import { encodeNetlink } from "../../protocol/nldev/encode.ts";
import { NLM_F_ACK, NLM_F_DUMP, NLM_F_REQUEST } from "../../protocol/schema/netlink.ts";
import { type NoAnswerReason, noAnswerRefusal, type Refusal } from "../failures.ts";
import { questionOf, type Request } from "../questions.ts";
import type { Packet, RecordingWriter } from "../recording/writer.ts";
import { RESOURCE_SPECS } from "../resources.ts";
import type { Stamp } from "../source.ts";
import { type HostClock, TIMED_OUT, within } from "./clock.ts";
import { KeyedQueue } from "./keyed-queue.ts";
import { IS_BIG_ENDIAN, NetlinkSocket } from "./socket.ts";
import { ThreadSlots } from "./thread-slots.ts";

export interface Response {
  replies: NldevAttributes[];
  refusal?: Refusal;
  stamp: Stamp;
}

type RequestSocket = Pick<NetlinkSocket, "send" | "receive" | "receiveNow" | "close" | "wasTruncated">;

export interface RequestOptions {
  openSocket?: () => RequestSocket;
  /** For each step of a request that only reads. Deleting a link can rightly take longer. */
  timeoutMs?: number;
}

/** Waits for a call on a thread, or gives up. */
type Wait = <Value>(call: Promise<Value>) => Promise<Value | typeof TIMED_OUT>;

const REQUEST_TIMEOUT_MS = 5000;
const MAX_IDLE_SOCKETS = 4;
/** Of Deno's 32 threads for blocking calls. The others are for files, events and requests that name no device. */
const MAX_BUSY_DEVICES = 20;
/**
 * When a row does not fit in a datagram, the kernel sends datagrams without rows for ever. A sound dump can have a few:
 * a socket's first datagram is small, and so are those that are made when memory is short.
 */
const MAX_EMPTY_DATAGRAMS = 8;

/** Tells whether a reply to this request carries the dump forward. */
function progressTest(request: Request): (reply: NldevAttributes) => boolean {
  const question = questionOf(request);
  if (question.topic !== "resources") return () => true;
  const { table } = RESOURCE_SPECS[question.kind];
  return (reply) => (reply[table]?.length ?? 0) > 0;
}

export class Requests {
  readonly #clock: HostClock;
  readonly #recording: RecordingWriter | undefined;
  readonly #openSocket: () => RequestSocket;
  readonly #timeoutMs: number;
  readonly #idle: RequestSocket[] = [];
  readonly #slots = new ThreadSlots(MAX_BUSY_DEVICES);
  readonly #queue = new KeyedQueue<number | undefined>();
  /** The indexes of the devices that have a call stuck in the driver. */
  readonly #hung = new Set<number | undefined>();
  #seq = 0;
  #isClosed = false;

  constructor(clock: HostClock, recording: RecordingWriter | undefined, options: RequestOptions = {}) {
    this.#clock = clock;
    this.#recording = recording;
    this.#openSocket = options.openSocket ?? (() => new NetlinkSocket());
    this.#timeoutMs = options.timeoutMs ?? REQUEST_TIMEOUT_MS;
  }

  /** A device gets one request at a time, so that one that hangs holds one thread. */
  send(request: Request): Promise<Response> {
    return this.#queue.run(request.attributes.dev_index, () => this.#run(request));
  }

  async #run(request: Request): Promise<Response> {
    const index = request.attributes.dev_index;
    if (this.#hung.has(index)) return this.#giveUp(request, "timeout");
    const slot = index === undefined ? undefined : await this.#slots.take();
    if (slot === "exhausted") return this.#giveUp(request, "no_thread");
    const isChange = questionOf(request).topic === "change";
    let lastCall: Promise<unknown> = Promise.resolve();
    const wait: Wait = (call) => {
      lastCall = call;
      return isChange ? call : within(this.#timeoutMs, call);
    };
    let socket: RequestSocket | undefined;
    let outcome: Response | NoAnswerReason | undefined;
    try {
      socket = this.#idle.pop() ?? this.#openSocket();
      outcome = await this.#exchange(socket, request, wait);
      return typeof outcome === "string" ? this.#giveUp(request, outcome) : outcome;
    } finally {
      const finish = (): void => {
        // After a failure the rest of the answer may still come, so the socket is of no more use.
        const isReusable = typeof outcome === "object" && !this.#isClosed && this.#idle.length < MAX_IDLE_SOCKETS;
        if (isReusable) this.#idle.push(socket!);
        else socket?.close();
        this.#hung.delete(index);
        slot?.release();
      };
      if (outcome === "timeout") {
        this.#hung.add(index);
        slot?.markHung();
        lastCall.then(finish, finish);
      } else {
        finish();
      }
    }
  }

  #giveUp(request: Request, reason: NoAnswerReason): Response {
    const stamp = this.#clock.now();
    this.#recording?.unanswered(stamp, request, reason);
    return { replies: [], refusal: noAnswerRefusal(reason), stamp };
  }

  async #exchange(socket: RequestSocket, request: Request, wait: Wait): Promise<Response | NoAnswerReason> {
    const { isDump = false } = request;
    const seq = this.#seq = this.#seq % 0xffff_ffff + 1;
    const flags = NLM_F_REQUEST | NLM_F_ACK | (isDump ? NLM_F_DUMP : 0);
    const message = encodeNetlink({ ...request, flags, seq, big_endian: IS_BIG_ENDIAN }) as Uint8Array<ArrayBuffer>;
    const packets: Packet[] = [{ stamp: this.#clock.now(), bytes: message }];
    const replies: NldevAttributes[] = [];
    const isProgress = progressTest(request);
    let answeredAt: Stamp | undefined;
    let emptyDatagrams = 0;
    if (await wait(socket.send(message)) === TIMED_OUT) return "timeout";
    while (emptyDatagrams++ < MAX_EMPTY_DATAGRAMS) {
      // All of a single answer is there when `send` returns.
      const waiting = isDump ? undefined : socket.receiveNow();
      const datagram = waiting instanceof Uint8Array ? waiting : await wait(socket.receive());
      if (datagram === TIMED_OUT) return "timeout";
      if (socket.wasTruncated) return "truncated";
      const stamp = this.#clock.now();
      const own = decodeNetlink(datagram).filter((reply) => reply.seq === seq);
      if (this.#recording && own.length > 0) packets.push({ stamp, bytes: datagram.slice() });
      for (const reply of own) {
        if (reply.protocol !== "nldev") continue;
        if (reply.command === "DONE" || reply.command === "ERROR") {
          this.#recording?.exchange(packets, isDump);
          const refusal = reply.errno ? { errno: reply.errno, message: reply.extended_ack?.message } : undefined;
          return { replies, refusal, stamp: answeredAt ?? stamp };
        }
        replies.push(reply.attributes);
        if (isProgress(reply.attributes)) emptyDatagrams = 0;
        if (!isDump) answeredAt = stamp;
      }
    }
    return "endless";
  }

  close(): void {
    this.#isClosed = true;
    for (const socket of this.#idle.splice(0)) socket.close();
  }
}
