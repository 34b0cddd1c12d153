// Moves through a capture, once and forwards, and keeps the state that it has reached.
import type { CaptureInput } from "../../capture/chunks.ts";
import type { CaptureTime } from "../../base/time.ts";
import type { DeviceEvent, PerfSample, Reading, Stamp } from "../source.ts";
import { toMilliseconds } from "../../base/time.ts";
import { type Entry, EntryReader } from "./entries.ts";
import { HostState } from "./host-state.ts";
import { KernelState } from "./kernel-state.ts";

/** A longer run of events is a sample of its own, so that looking ahead takes little memory. */
const MOST_BETWEEN_READINGS = 1000;

export class Playhead {
  readonly reader: EntryReader;
  readonly kernel: KernelState = new KernelState();
  readonly host: HostState = new HostState(this.kernel);
  readonly perfSamples: Map<string, Reading<PerfSample>> = new Map();
  now: Stamp = { time: 0, clock: 0 };
  /** When the last sample began, on the clock. */
  sampleStart = 0;
  /** Where events go. Without it they are dropped. */
  events: DeviceEvent[] | undefined;
  hasSeenEvents = false;
  /** The capture goes on after `end`. */
  isCutOff = false;
  readonly #end: CaptureTime | undefined;

  constructor(input: CaptureInput, end: CaptureTime | undefined) {
    this.reader = new EntryReader(input);
    this.#end = end;
  }

  isAfter({ time, clock }: Stamp, { nanoseconds, isOffset }: CaptureTime): boolean {
    const milliseconds = toMilliseconds(nanoseconds);
    return isOffset ? clock - (this.reader.first?.clock ?? clock) > milliseconds + 0.0005 : time > milliseconds;
  }

  async peek(ahead: number = 0): Promise<Entry | undefined> {
    const entry = await this.reader.peek(ahead);
    if (!entry || !this.#end || !this.isAfter(entry.stamp, this.#end)) return entry;
    this.isCutOff = true;
  }

  /** Applies the entry that `peek` has shown. */
  step(): void {
    const entry = this.reader.take();
    // The mark at the end of a sample is written after the live command has looked at the time.
    const isMark = entry.type === "note" && entry.note.sample !== undefined;
    if (!isMark && entry.stamp.clock >= this.now.clock) this.now = entry.stamp;
    if (entry.type === "exchange") this.kernel.addExchange(entry.exchange, entry.question, entry.stamp);
    else if (entry.type === "note") this.host.addNote(entry.note, entry.stamp);
    else if (entry.type === "perf") this.perfSamples.set(entry.subject, { ...entry.stamp, value: entry.sample });
    else {
      this.hasSeenEvents = true;
      this.kernel.addEvent(entry.event.attributes);
      this.events?.push(entry.event);
    }
  }

  async playToEnd(): Promise<void> {
    while (await this.peek()) this.step();
  }

  /**
   * Plays one sample, and returns false if none is left. A recording marks the end of each. Elsewhere a sample ends
   * with the last reading before one that repeats.
   */
  async playSample(): Promise<boolean> {
    const subjects = new Set<string>();
    let start: number | undefined, ahead = 0, isRecording = this.host.host !== undefined;
    const catchUp = (): void => {
      for (; ahead > 0; ahead--) this.step();
    };
    for (let entry = await this.peek(); entry && ahead < MOST_BETWEEN_READINGS; entry = await this.peek(ahead)) {
      const { subject, hasCounters, stamp } = entry, note = entry.type === "note" ? entry.note : {};
      isRecording ||= note.host !== undefined;
      if (subject && subjects.has(subject) && (hasCounters || !isRecording)) break;
      ahead++;
      if (note.sample !== undefined) {
        catchUp();
        this.sampleStart = stamp.clock - note.sample;
        return true;
      }
      // The name of a process follows the reading that it belongs to.
      if (subject || note.processes) catchUp();
      if (!subject) continue;
      subjects.add(subject);
      start ??= stamp.clock;
    }
    if (start === undefined) {
      if (ahead === 0) return false;
      catchUp();
    }
    this.sampleStart = start ?? this.now.clock;
    return true;
  }
}
