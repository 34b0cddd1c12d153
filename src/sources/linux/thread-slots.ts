export interface ThreadSlot {
  /** Says that the call has passed its time limit, and may keep its thread for good. */
  markHung(): void;
  release(): void;
}

/** Limits the blocking calls under way, so that none spends its time limit waiting for one of the runtime's threads. */
export class ThreadSlots {
  readonly #size: number;
  readonly #waiting: ((slot: ThreadSlot | "exhausted") => void)[] = [];
  readonly #hung = new Set<ThreadSlot>();
  #taken = 0;

  constructor(size: number) {
    this.#size = size;
  }

  /** Waits for a free slot, unless hung calls hold them all. */
  take(): Promise<ThreadSlot | "exhausted"> {
    return new Promise((resolve) => {
      this.#waiting.push(resolve);
      this.#serve();
    });
  }

  #serve(): void {
    while (this.#waiting.length > 0 && this.#taken < this.#size) this.#waiting.shift()!(this.#newSlot());
    if (this.#hung.size === this.#size) this.#waiting.splice(0).forEach((resolve) => resolve("exhausted"));
  }

  #newSlot(): ThreadSlot {
    this.#taken++;
    const slot: ThreadSlot = {
      markHung: () => {
        this.#hung.add(slot);
        this.#serve();
      },
      release: () => {
        this.#hung.delete(slot);
        this.#taken--;
        this.#serve();
      },
    };
    return slot;
  }
}
