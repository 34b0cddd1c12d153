// Lends channels to questions, so that a driver that hangs holds one thread and delays only its own netdev.
import { RdmamonError } from "../../../base/errors.ts";
import { TIMED_OUT, within } from "../clock.ts";
import { KeyedQueue } from "../keyed-queue.ts";
import { ThreadSlots } from "../thread-slots.ts";
import { Channel, type ChannelSocket } from "./channel.ts";

export interface ChannelOptions {
  openSocket?: (family: number) => ChannelSocket;
  timeoutMs?: number;
}

const TIMEOUT_MS = 5000;
/** Of Deno's 32 threads for blocking calls, RDMA's requests can take 20. */
const MAX_BUSY_NETDEVS = 8;

export class Channels {
  readonly #options: ChannelOptions;
  readonly #idle: Channel[] = [];
  readonly #slots = new ThreadSlots(MAX_BUSY_NETDEVS);
  readonly #queue = new KeyedQueue<string>();
  readonly #hung = new Set<string>();
  #isClosed = false;

  constructor(options: ChannelOptions) {
    this.#options = options;
  }

  /** Fails with `timeout` if `work` takes too long, and then at once for this netdev until that work has returned. */
  use<Value>(netdev: string, work: (channel: Channel) => Promise<Value>): Promise<Value> {
    return this.#queue.run(netdev, async () => {
      const slot = this.#hung.has(netdev) ? "exhausted" : await this.#slots.take();
      if (slot === "exhausted") throw new RdmamonError("timeout", "An earlier call still hangs.");
      const channel = this.#idle.pop() ?? new Channel(this.#options.openSocket);
      const done = work(channel).finally(() => {
        if (this.#isClosed) channel.close();
        else this.#idle.push(channel);
        this.#hung.delete(netdev);
        slot.release();
      });
      const value = await within(this.#options.timeoutMs ?? TIMEOUT_MS, done);
      if (value !== TIMED_OUT) return value;
      this.#hung.add(netdev);
      slot.markHung();
      throw new RdmamonError("timeout", "The driver does not answer.");
    });
  }

  close(): void {
    this.#isClosed = true;
    for (const channel of this.#idle.splice(0)) channel.close();
  }
}
