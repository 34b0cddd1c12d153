// Moves through a capture, once and forwards, and keeps the state that it has reached.
import { RdmamonError } from "../../base/errors.ts";
import { type CaptureTime, formatTime } from "../../base/time.ts";
import type { DeviceEvent, PerfSample, Reading, Stamp } from "../source.ts";
import type { Entry } from "./entries.ts";
import { EntryReader } from "./entry-reader.ts";
import { HostState } from "./host-state.ts";
import { KernelState } from "./kernel-state.ts";
import { LossTally } from "./losses.ts";
import { isAfter, type PartPlan } from "./parts.ts";

export interface PlayheadOptions {
  host?: string;
  /** Where the capture is taken to end. */
  end?: CaptureTime;
  /** Also read a recording beyond `end`, where it can turn out to hold a second host or parts out of order. */
  checksWholeFile?: boolean;
}

/** A longer run of events is a sample of its own, so that looking ahead takes little memory. */
const MAX_ENTRIES_BETWEEN_READINGS = 1000;

export class Playhead {
  readonly reader: EntryReader;
  readonly kernel: KernelState = new KernelState();
  readonly host: HostState = new HostState(this.kernel);
  readonly perfSamples: Map<string, Reading<PerfSample>> = new Map();
  readonly losses: LossTally = new LossTally();
  readonly end: CaptureTime | undefined;
  now: Stamp = { time: 0, clock: 0 };
  /** When the last sample began, on the monotonic clock. */
  sampleStart = 0;
  /** Where events go. Without it they are dropped. */
  events: DeviceEvent[] | undefined;
  hasSeenEvents = false;
  /** Whether the capture goes on after `end`. */
  isCutOff = false;
  /** Is told of each entry, once the state has it. */
  onEntry: ((entry: Entry) => void) | undefined;
  readonly #origin: Stamp | undefined;
  readonly #checksWholeFile: boolean;

  constructor({ parts, allParts, origin }: PartPlan, { host, end, checksWholeFile = false }: PlayheadOptions = {}) {
    this.reader = new EntryReader(parts, host);
    this.end = end;
    this.#origin = origin;
    // Several files were put in order by their first packets, and must not all be read for an early `end`.
    this.#checksWholeFile = checksWholeFile && allParts.length === 1;
  }

  /** Where an offset such as `+12s` counts from. */
  get origin(): Stamp | undefined {
    return this.#origin ?? this.reader.first;
  }

  /** Whether all has been played, up to `end`. */
  get isAtEnd(): boolean {
    return (this.isCutOff || this.reader.hasEnded) && !this.#peekQueued(0);
  }

  isAfter(stamp: Stamp, time: CaptureTime): boolean {
    return isAfter(stamp, time, this.origin);
  }

  /** The entry `ahead` places after the next, if it has been read and is not beyond the end. */
  #peekQueued(ahead: number): Entry | undefined {
    const entry = this.reader.peekQueued(ahead);
    return entry && this.end && this.isAfter(entry.stamp, this.end) ? undefined : entry;
  }

  async peek(ahead: number = 0): Promise<Entry | undefined> {
    if (!await this.reader.peek(ahead)) return undefined;
    const entry = this.#peekQueued(ahead);
    if (entry || this.isCutOff) return entry;
    this.isCutOff = true;
    if (this.#checksWholeFile && this.reader.isRecording) await this.reader.skimRest();
    return undefined;
  }

  /** Applies the entry that `peek` has shown. */
  step(): void {
    const entry = this.reader.take();
    // The mark at the end of a sample is written after the live command has looked at the time.
    const isMark = entry.type === "note" && entry.note.sample !== undefined;
    if (!isMark && entry.stamp.clock >= this.now.clock) this.now = entry.stamp;
    switch (entry.type) {
      case "exchange":
        this.kernel.addExchange(entry.exchange, entry.question, entry.stamp);
        break;
      case "note":
        this.host.addNote(entry.note, entry.stamp);
        break;
      case "perf":
        this.perfSamples.set(entry.subject, { ...entry.stamp, value: entry.sample });
        break;
      case "loss":
        this.losses.add(entry.loss);
        this.host.addLoss(entry.loss);
        break;
      case "event":
        this.hasSeenEvents = true;
        this.kernel.addEvent(entry.event.attributes);
        this.events?.push(entry.event);
    }
    this.onEntry?.(entry);
  }

  /** Plays up to `time`, or to the end. Returns whether there is more. */
  async seek(time?: CaptureTime): Promise<boolean> {
    for (;;) {
      const entry = this.#peekQueued(0) ?? await this.peek();
      if (!entry) return false;
      if (time && this.isAfter(entry.stamp, time)) return true;
      // A recording that begins anew repeats all that was lost with the start of the one before.
      if (entry.type === "note" && entry.note.host) this.losses.lacksStart = false;
      this.step();
    }
  }

  /** Throws if `end` is before the first packet. */
  async checkEnd(): Promise<void> {
    await this.peek();
    const { origin, end } = this;
    if (!origin || !end || !this.isAfter(origin, end)) return;
    const message = `--at is before the capture starts, at ${formatTime(origin.time)}. Give a later time.`;
    throw new RdmamonError("invalid", message);
  }

  /** Plays the first sample, and on to `since`. Returns the events that were passed but are not before `since`. */
  async playToStart(since: CaptureTime | undefined): Promise<DeviceEvent[]> {
    const events: DeviceEvent[] = [];
    this.events = events;
    await this.playSample();
    this.events = undefined;
    if (!since) return events;
    const hasMore = await this.seek(since);
    this.sampleStart = this.now.clock;
    if (hasMore || this.isAfter(this.now, since) || this.reader.damage) {
      return events.filter((event) => this.isAfter(event, since));
    }
    const end = this.isCutOff ? "--at" : `the capture's end, ${formatTime(this.now.time)}`;
    throw new RdmamonError("invalid", `Nothing was captured between --since and ${end}. Give an earlier --since.`);
  }

  /**
   * Plays one sample, and returns false if none is left. A recording marks the end of each. Elsewhere a sample ends
   * with the last reading before one that repeats.
   */
  async playSample(): Promise<boolean> {
    const subjects = new Set<string>();
    let start: number | undefined;
    let isRecording = this.host.host !== undefined || this.losses.lacksStart;
    // Entries that are no readings wait, since they belong to the next sample if this one turns out to be over.
    let waiting = 0;
    const playWaiting = (): void => {
      for (; waiting > 0; waiting--) this.step();
    };
    while (waiting < MAX_ENTRIES_BETWEEN_READINGS) {
      const entry = this.#peekQueued(waiting) ?? await this.peek(waiting);
      if (!entry) break;
      const { subject, hasCounters, stamp } = entry;
      const note = entry.type === "note" ? entry.note : undefined;
      isRecording ||= note?.host !== undefined;
      if (subject && subjects.has(subject) && (hasCounters || !isRecording)) break;
      waiting++;
      if (note?.sample !== undefined) {
        playWaiting();
        this.sampleStart = stamp.clock - note.sample;
        return true;
      }
      // The name of a process follows the reading that it belongs to, and a loss may be the end of that reading.
      if (subject || note?.processes || entry.type === "loss") playWaiting();
      if (!subject) continue;
      subjects.add(subject);
      start ??= stamp.clock;
    }
    if (start === undefined) {
      if (waiting === 0) return false;
      playWaiting();
    }
    this.sampleStart = start ?? this.now.clock;
    return true;
  }
}
