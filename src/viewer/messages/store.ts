import type { Message, MessageFault } from "../../messages.ts";
import { NETLINK_RDMA } from "../../schema/netlink.ts";
import { timeOf } from "../../text/time.ts";
import { Numbers } from "../worker/numbers.ts";
import { directionOf, type Label, Labels } from "./labels.ts";

const PAGE_SIZE = 4 * 1024 * 1024;
/** A tab that takes much more is killed, and a small compressed file can hold any amount. */
const MOST_BYTES = 1024 * 1024 * 1024;
/** The columns below, with their room to grow. */
const BYTES_PER_MESSAGE = 80;
const MOST_OPEN_REQUESTS = 4096;
/** Milliseconds: less than the times resolve, and more than their rounding. */
const SAME_MOMENT = 0.0005;

export interface StoredMessage {
  frame: number;
  /** Milliseconds since 1970, or NaN. */
  time: number;
  label: Label;
  bytes: Uint8Array;
  fault: MessageFault | undefined;
  /** The message that opened its exchange, which may be itself. */
  request: number;
  /** For a request: its first reply, or -1. */
  reply: number;
}

/** Every message's bytes and a few numbers. Text is made from the bytes when it is needed. */
export class MessageStore {
  readonly labels = new Labels();
  readonly #pages: Uint8Array[] = [];
  readonly #frames = new Numbers();
  readonly #times = new Numbers();
  readonly #labelIds = new Numbers();
  /** The page's number times `PAGE_SIZE`, plus the offset in it. */
  readonly #places = new Numbers();
  readonly #lengths = new Numbers();
  readonly #requests = new Numbers();
  readonly #replies = new Numbers();
  readonly #faults = new Map<number, MessageFault>();
  /** The latest request with each sequence number. `rdma` uses the clock for one, so they repeat. */
  #openRequests = new Map<number, number>();
  #pageUsed = PAGE_SIZE;
  #size = 0;

  get count(): number {
    return this.#frames.length;
  }

  get isFull(): boolean {
    return this.#size > MOST_BYTES;
  }

  add(message: Message): void {
    const index = this.count, bytes = message.bytes!;
    const request = this.#findRequest(message) ?? index;
    const isReply = request !== index && !(message.protocol === "mad" && message.retry);
    if (isReply && this.#replies.get(request) < 0) this.#replies.set(request, index);
    this.#frames.push(message.frame);
    this.#times.push(message.time === null ? NaN : timeOf(message.time));
    this.#labelIds.push(this.labels.idOf(message, request === index ? undefined : this.#labelOf(request)));
    this.#places.push(this.#keep(bytes));
    this.#lengths.push(bytes.length);
    this.#requests.push(request);
    this.#replies.push(-1);
    if (message.error) this.#faults.set(index, message.error);
    this.#size += bytes.length + BYTES_PER_MESSAGE * (message.error ? 3 : 1);
  }

  get(index: number): StoredMessage {
    const place = this.#places.get(index), offset = place % PAGE_SIZE;
    return {
      frame: this.#frames.get(index),
      time: this.#times.get(index),
      label: this.#labelOf(index),
      bytes: this.#pages[Math.floor(place / PAGE_SIZE)].subarray(offset, offset + this.#lengths.get(index)),
      fault: this.#faults.get(index),
      request: this.#requests.get(index),
      reply: this.#replies.get(index),
    };
  }

  /** The first message at or after a time, else the last. Clocks can jump, so this is no binary search. */
  indexAt(time: number): number {
    let index = 0;
    while (index < this.count - 1 && !(this.#times.get(index) >= time - SAME_MOMENT)) index++;
    return index;
  }

  indexOfFrame(frame: number): number {
    return Math.min(this.#frames.search(frame), this.count - 1);
  }

  /** Remembers the message if it is a request itself. */
  #findRequest(message: Message): number | undefined {
    if (message.protocol === "mad") {
      return message.request_frame === undefined ? undefined : this.indexOfFrame(message.request_frame);
    }
    const key = (message.protocol === "nldev" ? NETLINK_RDMA : message.family) * 2 ** 32 + message.seq;
    const direction = directionOf(message);
    if (direction === "reply") return this.#openRequests.get(key);
    if (direction !== "request") return;
    if (this.#openRequests.size > MOST_OPEN_REQUESTS) this.#openRequests = new Map([...this.#openRequests].slice(-256));
    this.#openRequests.delete(key);
    this.#openRequests.set(key, this.count);
  }

  #labelOf(index: number): Label {
    return this.labels.get(this.#labelIds.get(index));
  }

  #keep(bytes: Uint8Array): number {
    if (this.#pageUsed + bytes.length >= PAGE_SIZE) {
      this.#pages.push(new Uint8Array(Math.max(PAGE_SIZE, bytes.length)));
      this.#pageUsed = 0;
    }
    const offset = this.#pageUsed;
    this.#pages.at(-1)!.set(bytes, offset);
    this.#pageUsed += bytes.length;
    return (this.#pages.length - 1) * PAGE_SIZE + offset;
  }
}
