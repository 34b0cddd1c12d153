import type { Message, MessageFault } from "../../../protocol/messages.ts";
import { timeOf } from "../../../base/time.ts";
import type { HostTime } from "../model/clock.ts";
import { Numbers } from "../worker/numbers.ts";
import { Exchanges } from "./exchanges.ts";
import { type Label, Labels } from "./labels.ts";

const PAGE_SIZE = 4 * 1024 * 1024;
/** Browsers kill a tab that takes much more memory, and a small compressed file can expand to any size. */
const MAX_STORE_BYTES = 1024 * 1024 * 1024;
/** The size of one message's entries in the columns below, with their spare capacity. */
const BYTES_PER_MESSAGE = 80;
/** Less than the resolution of the times, and more than their floating-point error. */
const TIME_TOLERANCE_MS = 0.0005;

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
  readonly #addresses = new Numbers();
  readonly #lengths = new Numbers();
  readonly #requests = new Numbers();
  readonly #replies = new Numbers();
  readonly #faults = new Map<number, MessageFault>();
  readonly #exchanges = new Exchanges();
  #pageUsed = PAGE_SIZE;
  #size = 0;

  get count(): number {
    return this.#frames.length;
  }

  get isFull(): boolean {
    return this.#size > MAX_STORE_BYTES;
  }

  add(message: Message): void {
    const index = this.count, bytes = message.bytes!;
    const request = this.#findRequest(message) ?? index;
    const isReply = request !== index && !(message.protocol === "mad" && message.retry);
    if (isReply && this.#replies.get(request) < 0) this.#replies.set(request, index);
    this.#frames.push(message.frame);
    this.#times.push(message.time === null ? NaN : timeOf(message.time));
    this.#labelIds.push(this.labels.idOf(message, request === index ? undefined : this.#labelOf(request)));
    this.#addresses.push(this.#keep(bytes));
    this.#lengths.push(bytes.length);
    this.#requests.push(request);
    this.#replies.push(-1);
    if (message.error) this.#faults.set(index, message.error);
    this.#size += bytes.length + BYTES_PER_MESSAGE * (message.error ? 3 : 1);
  }

  get(index: number): StoredMessage {
    const address = this.#addresses.get(index), offset = address % PAGE_SIZE;
    return {
      frame: this.#frames.get(index),
      time: this.#times.get(index),
      label: this.#labelOf(index),
      bytes: this.#pages[Math.floor(address / PAGE_SIZE)].subarray(offset, offset + this.#lengths.get(index)),
      fault: this.#faults.get(index),
      request: this.#requests.get(index),
      reply: this.#replies.get(index),
    };
  }

  /** The earliest message at or after a time, else the last. Clocks can jump, so this is no binary search. */
  indexAt({ time, earlierSetBacks, nextSetBack }: HostTime): number {
    const start = earlierSetBacks.reduce((index, setBack) => this.#fallTo(setBack, index), 0);
    const end = nextSetBack === undefined ? this.count : this.#fallTo(nextSetBack, start);
    let best = Math.min(end, this.count - 1), bestTime = Infinity;
    for (let index = start; index < end; index++) {
      const other = this.#times.get(index);
      if (other >= time - TIME_TOLERANCE_MS && other < bestTime) [best, bestTime] = [index, other];
    }
    return best;
  }

  indexOfFrame(frame: number): number {
    return Math.min(this.#frames.search(frame), this.count - 1);
  }

  /** From `start` on, the first message that is back at `time` or before it, after others that were later. */
  #fallTo(time: number, start: number): number {
    const isLater = (index: number): boolean => this.#times.get(index) > time + TIME_TOLERANCE_MS;
    let index = start;
    while (index < this.count && !isLater(index)) index++;
    while (index < this.count && isLater(index)) index++;
    return index;
  }

  #findRequest(message: Message): number | undefined {
    if (message.protocol !== "mad") return this.#exchanges.add(message, this.count);
    return message.request_frame === undefined ? undefined : this.indexOfFrame(message.request_frame);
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
