// What the user must know about the answers that a replay has given: what they lack, and how old they are.
import { formatToSecond, toMilliseconds } from "../../base/time.ts";
import type { Stamp } from "../source.ts";
import type { Gap } from "./losses.ts";
import type { Playhead } from "./playhead.ts";

/** What is sampled every second, as by default, is never called old. */
const MIN_REPORTED_AGE_MS = 1500;
const DRIVER_QPS_NOT_RECORDED = "a driver's own QPs, such as EFA's: they were not recorded";

export class Caveats {
  readonly #head: Playhead;
  readonly #gaps = new Map<string, Gap>();
  /** The oldest reading of each subject that has been handed out since the replay last moved. */
  readonly #oldest = new Map<string, Stamp>();

  constructor(head: Playhead) {
    this.#head = head;
  }

  /** `what` is such as "the qp list of mlx5_0". */
  addPartial(what: string): void {
    this.#add(`The capture holds only part of ${what}.`, `${what}: the capture holds only part of it`);
  }

  addMissingDriverQps(): void {
    this.#add("The capture did not ask for a driver's own QPs.", DRIVER_QPS_NOT_RECORDED);
  }

  /** The capture has only the other resource summary than the one that was asked for. */
  addInexactCounts(wantedDriverQps: boolean): void {
    if (wantedDriverQps) this.#add("The capture's counts leave out a driver's own QPs.", DRIVER_QPS_NOT_RECORDED);
    else this.#add("The capture's counts include a driver's own QPs.");
  }

  #add(remark: string, notChecked?: string): void {
    this.#gaps.set(remark, { remark, notChecked });
  }

  /** Takes note of when an answer was read. `subject` is such as "the counters". */
  addAge(subject: string, stamp: Stamp): void {
    if (!this.#head.end) return;
    const oldest = this.#oldest.get(subject);
    if (!oldest || stamp.clock < oldest.clock) this.#oldest.set(subject, stamp);
  }

  forgetAges(): void {
    this.#oldest.clear();
  }

  gaps(): Gap[] {
    return [...this.#gaps.values(), ...this.#head.losses.gaps()];
  }

  /** A sentence for each answer that was read well before --at. */
  ages(): string[] {
    const { end, origin, now } = this.#head;
    if (!end || !origin) return [];
    const milliseconds = toMilliseconds(end.nanoseconds);
    const endClock = end.isOffset ? origin.clock + milliseconds : now.clock + milliseconds - now.time;
    const sentences = [];
    for (const [subject, { time, clock }] of this.#oldest) {
      if (endClock - clock < MIN_REPORTED_AGE_MS) continue;
      const seconds = ((endClock - clock) / 1000).toFixed(1);
      sentences.push(`The reading of ${subject} is ${seconds} s old at that time: it is from ${formatToSecond(time)}.`);
    }
    return sentences;
  }
}
