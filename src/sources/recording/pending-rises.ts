import type { Stamp } from "../source.ts";
import type { Rise } from "./notes.ts";

/** This bounds what `kill -9` can lose in a slow sample. */
const MAX_WAIT_MS = 250;
/** Keeps a note far below the 256 KiB that Wireshark allows a packet. */
const MAX_NUMBERS = 3000;
/** The other members of a row take about as much room as this many rises. */
const NUMBERS_IN_ROW = 4;

const microseconds = (milliseconds: number): number => Math.round(milliseconds * 1000);

/** The rows that wait for the next note. A packet for each would take more room than its numbers. */
export class PendingRises {
  readonly #rows: { stamp: Stamp; rise: Rise }[] = [];
  readonly #writeNow: () => void;
  #numbers = 0;
  #timer: ReturnType<typeof setTimeout> | undefined;

  /** `writeNow` must `take` the rows. It is called when there are many, or when they have waited long. */
  constructor(writeNow: () => void) {
    this.#writeNow = writeNow;
  }

  /** Undefined if no row waits. */
  get lastStamp(): Stamp | undefined {
    return this.#rows.at(-1)?.stamp;
  }

  add(stamp: Stamp, rise: Rise): void {
    this.#rows.push({ stamp, rise });
    this.#numbers += NUMBERS_IN_ROW + (rise[2]?.length ?? 0);
    if (this.#numbers >= MAX_NUMBERS) this.#writeNow();
    else this.#timer ??= setTimeout(this.#writeNow, MAX_WAIT_MS);
  }

  /** The rows, with their ages for a note of that time. */
  take(time: number): Rise[] {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    this.#numbers = 0;
    return this.#rows.splice(0).map((
      { stamp, rise: [name, , ...rest] },
    ) => [name, microseconds(time) - microseconds(stamp.time), ...rest]);
  }
}
