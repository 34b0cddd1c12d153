// Sends MAD requests and matches their replies, with timeouts, retries and limits on what is in flight.
import { RdmamonError } from "../base/errors.ts";
import { plural } from "../base/text/plural.ts";
import { decodeMad } from "../protocol/core/mad.ts";
import { encodeMad, type MadInit } from "../protocol/mad/encode.ts";
import { MAD_HEADER_SIZE, type MadHeader, readHeader } from "../protocol/mad/gets.ts";
import type { MadMessage } from "../protocol/messages.ts";
import { MAD_ENUMS } from "../protocol/schema/mad.ts";
import { type MadAddress, type MadPort, MAX_RECEIVE_MS, type ReceivedMad } from "./mad-port.ts";

export interface RequestLimits {
  /** Milliseconds for each try. */
  timeout: number;
  retries: number;
  /** The most requests that await a reply at once. */
  maxInFlight?: number;
}

export interface Peer {
  /** As `decode` names it: an IP address, a GID or `lid:3`. */
  name: string;
  address: MadAddress;
  /** What to try if it does not answer, as a sentence. */
  advice: string;
}

export interface MadRequest {
  address: MadAddress;
  /** Is called for each try, with the same transaction ID. */
  encode(tid: number): Uint8Array;
  /** Gets the reply, whatever its status. It may submit more requests. */
  onReply(reply: ReceivedMad, header: MadHeader): void;
  onTimeout?(): void;
  /** The node only forwards it, so a timeout says nothing about the node. */
  isForwarded?: boolean;
}

interface NodeQueue {
  node: object;
  waiting: MadRequest[];
  inFlight: number;
  /** It is in the client's list of queues that can send. */
  isReady: boolean;
  timeoutsInARow: number;
}

interface Exchange {
  request: MadRequest;
  queue: NodeQueue;
  tid: number;
  tries: number;
  deadline: number;
}

export const DEFAULT_IN_FLIGHT = 16;
/** Subnet management packets have no flow control, and a switch drops those that it cannot buffer. */
export const MAX_IN_FLIGHT_PER_NODE = 2;
/** After this many unanswered requests in a row, a node's other waiting requests are not sent. */
const MAX_TIMEOUTS_IN_A_ROW = 6;
/** The kernel refuses a request while it still holds the last try, so its own timeout is awaited this much longer. */
const KERNEL_TIMEOUT_GRACE_MS = 1000;
/** While replies stream in, timers and signals get a turn this often. */
const MAX_BLOCKING_MS = 50;
const RESPONSE_BIT = 0x80;

export class MadClient {
  readonly #port: MadPort;
  readonly #limits: Required<RequestLimits>;
  readonly #signal: AbortSignal | undefined;
  readonly #queues: Map<object, NodeQueue> = new Map();
  /** The queues that can send take turns, from `#nextReady` on. */
  #ready: NodeQueue[] = [];
  #nextReady = 0;
  /** Few enough to search. */
  #inFlight: Exchange[] = [];
  #lastTid = Math.floor(Math.random() * 2 ** 30);
  #draining: Promise<void> | undefined;

  constructor(port: MadPort, { timeout, retries, maxInFlight }: RequestLimits, signal?: AbortSignal) {
    this.#port = port;
    this.#limits = { timeout, retries, maxInFlight: maxInFlight ?? DEFAULT_IN_FLIGHT };
    this.#signal = signal;
  }

  /** Queues a request, which `drain` sends. `node` is any object that stands for the node that must handle it. */
  submit(node: object, request: MadRequest): void {
    let queue = this.#queues.get(node);
    if (!queue) {
      queue = { node, waiting: [], inFlight: 0, isReady: false, timeoutsInARow: 0 };
      this.#queues.set(node, queue);
    }
    queue.waiting.push(request);
    this.#review(queue);
  }

  /** Resolves when every request has been answered or has timed out, or when the signal aborts. */
  drain(): Promise<void> {
    this.#draining ??= this.#exchangeAll().finally(() => {
      this.#queues.clear();
      this.#ready = [];
      this.#nextReady = 0;
      this.#inFlight = [];
      this.#draining = undefined;
    });
    return this.#draining;
  }

  /** One request's decoded reply, whatever its status. Throws `timeout` if none came. */
  async ask(peer: Peer, request: MadInit): Promise<MadMessage> {
    let reply: MadMessage | undefined;
    this.submit(peer, {
      address: peer.address,
      encode: (tid) => encodeMad({ ...request, tid }),
      onReply: ({ mad }) => reply = decodeMad(mad),
    });
    await this.drain();
    if (reply) return reply;
    const tries = `${plural(this.#limits.retries + 1, "try", "tries")} of ${this.#limits.timeout} ms`;
    throw new RdmamonError("timeout", `${peer.name} did not answer ${request.attribute} in ${tries}. ${peer.advice}`);
  }

  async #exchangeAll(): Promise<void> {
    let nextPause = performance.now() + MAX_BLOCKING_MS;
    while (!this.#signal?.aborted) {
      const now = performance.now();
      this.#sendWhatFits(now);
      if (this.#inFlight.length === 0) return;
      const soon = now < nextPause ? this.#port.receiveSoon?.() : undefined;
      if (soon) {
        this.#match(soon);
        continue;
      }
      const received = await this.#port.receive(MAX_RECEIVE_MS);
      if (received) this.#match(received);
      this.#expireOverdue();
      nextPause = performance.now() + MAX_BLOCKING_MS;
    }
  }

  /** Puts a queue in line if it can send, and forgets it if it is done. */
  #review(queue: NodeQueue): void {
    if (queue.waiting.length === 0) {
      if (queue.inFlight === 0) this.#queues.delete(queue.node);
    } else if (!queue.isReady && queue.inFlight < MAX_IN_FLIGHT_PER_NODE) {
      queue.isReady = true;
      this.#ready.push(queue);
    }
  }

  #sendWhatFits(now: number): void {
    while (this.#inFlight.length < this.#limits.maxInFlight && this.#nextReady < this.#ready.length) {
      const queue = this.#ready[this.#nextReady++];
      queue.isReady = false;
      const request = queue.waiting.shift();
      if (!request) continue;
      this.#lastTid = (this.#lastTid + 1) % 2 ** 30;
      const exchange = { request, queue, tid: this.#lastTid, tries: 0, deadline: 0 };
      this.#inFlight.push(exchange);
      queue.inFlight++;
      this.#review(queue);
      this.#send(exchange, now);
    }
  }

  #send(exchange: Exchange, now: number): void {
    const { timeout } = this.#limits;
    exchange.tries++;
    exchange.deadline = now + timeout + KERNEL_TIMEOUT_GRACE_MS;
    this.#port.send(exchange.request.encode(exchange.tid), exchange.request.address, timeout);
  }

  /** Late replies to earlier requests are dropped. */
  #match(received: ReceivedMad): void {
    if (received.mad.length < MAD_HEADER_SIZE) return;
    const header = readHeader(received.mad);
    const exchange = this.#inFlight.find(({ tid }) => tid === header.tid);
    if (!exchange) return;
    if (received.hasTimedOut) return this.#retryOrGiveUp(exchange);
    if ((header.method & RESPONSE_BIT) === 0) return;
    if (header.status === MAD_ENUMS.Status.BUSY && exchange.tries <= this.#limits.retries) {
      return this.#send(exchange, performance.now());
    }
    exchange.queue.timeoutsInARow = 0;
    // A short reply counts too: a subnet manager ends its own after the last record.
    exchange.request.onReply(received, header);
    this.#finish(exchange);
  }

  #expireOverdue(): void {
    const now = performance.now();
    for (const exchange of this.#inFlight.filter(({ deadline }) => deadline <= now)) this.#retryOrGiveUp(exchange);
  }

  #retryOrGiveUp(exchange: Exchange): void {
    if (exchange.tries <= this.#limits.retries) return this.#send(exchange, performance.now());
    const { queue, request } = exchange;
    request.onTimeout?.();
    if (!request.isForwarded) queue.timeoutsInARow++;
    if (queue.timeoutsInARow >= MAX_TIMEOUTS_IN_A_ROW) {
      const abandoned = queue.waiting.filter(({ isForwarded }) => !isForwarded);
      queue.waiting = queue.waiting.filter(({ isForwarded }) => isForwarded);
      for (const each of abandoned) each.onTimeout?.();
    }
    this.#finish(exchange);
  }

  #finish(exchange: Exchange): void {
    const last = this.#inFlight.pop()!;
    if (last !== exchange) this.#inFlight[this.#inFlight.indexOf(exchange)] = last;
    exchange.queue.inFlight--;
    this.#review(exchange.queue);
  }
}
