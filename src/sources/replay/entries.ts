// Turns a capture's messages and notes into the things that happened: exchanges with the kernel, events and readings.
import { RdmamonError } from "../../base/errors.ts";
import { memoize } from "../../base/memoize.ts";
import { formatTime, timeOf } from "../../base/time.ts";
import type { NoteRecord } from "../../capture/read.ts";
import type { MadMessage, Message } from "../../protocol/messages.ts";
import { NETLINK_RDMA } from "../../protocol/schema/netlink.ts";
import { noAnswerRefusal } from "../failures.ts";
import { type Question, questionOf } from "../questions.ts";
import { type Note, parseNote, type Rise } from "../recording/notes.ts";
import type { DeviceEvent, PerfSample, Stamp } from "../source.ts";
import { CaptureClock, ORDER_TOLERANCE_MS } from "./clock.ts";
import { HostSelector } from "./hosts.ts";
import { type Loss, lossOfNote } from "./losses.ts";
import { type Exchange, Pairing } from "./pairing.ts";
import { perfSampleOf } from "./perf-samples.ts";
import { RepeatableExchanges } from "./repeats.ts";
import { mayHoldRises, SeriesReader, withRises } from "./series.ts";

export type Entry =
  & {
    stamp: Stamp;
    /** For a reading: what was read. A poller has begun its next sample when a subject comes again. */
    subject?: string;
    hasCounters?: boolean;
  }
  & (
    | { type: "exchange"; exchange: Exchange; question: Question }
    | { type: "event"; event: DeviceEvent }
    | { type: "note"; note: Note }
    | { type: "perf"; subject: string; sample: PerfSample }
    | { type: "loss"; loss: Loss }
  );

export type ExchangeEntry = Entry & { type: "exchange" };

/** These are no readings: every `rdma` command, for one, starts by listing the devices. */
const TOPICS_WITHOUT_SUBJECT: ReadonlySet<string> = new Set(["devices", "change", "other"]);

function subjectOf({ request }: Exchange, question: Question): string {
  const { dev_index, port_index, driver_details = 0 } = request.attributes;
  const what = question.topic === "resources" ? `${request.command} ${question.kind}` : question.topic;
  return `${what} ${dev_index}/${port_index} ${driver_details} ${request.isDump}`;
}

/** A text that is made once is also hashed only once. */
const sysfsSubject = memoize((part: string) => memoize((device: string) => `sysfs ${part} ${device}`));

/** Only a recorder writes these members, and it writes a `host` note first. */
function isFromRecorder(note: Note): boolean {
  return (note.again ?? note.rises ?? note.sysfs ?? note.sysfs_devices ?? note.network ?? note.processes ??
    note.sample) !==
    undefined;
}

export class EntryBuilder {
  readonly hosts: HostSelector;
  /** The first packet that holds a message or a note. */
  first: Stamp | undefined;
  /** Whether a recorder wrote what is being read. */
  isRecording = false;
  /** How many messages were MADs, or netlink of other subsystems. */
  foreignMessages = 0;
  readonly #emit: (entry: Entry) => void;
  readonly #clock = new CaptureClock();
  readonly #pairing = new Pairing((exchange) => this.#addExchange(exchange));
  #repeatable = new RepeatableExchanges();
  #series = new SeriesReader();
  #time: string | null = null;
  #lastSampleEnd: Stamp | undefined;
  /** The name of a file whose first packet is still to come. */
  #newFile: string | undefined;

  constructor(host: string | undefined, emit: (entry: Entry) => void) {
    this.hosts = new HostSelector(host);
    this.#emit = emit;
  }

  /** The stamp of the last entry. */
  get last(): Stamp {
    return this.#clock.last;
  }

  beginFile(name: string): void {
    this.#newFile = name;
  }

  endFile(): void {
    this.#pairing.finish();
  }

  add(record: Message | NoteRecord): void {
    const note = record.protocol === "note" ? parseNote(record.json) : undefined;
    if (note?.host) {
      this.#pairing.finish();
      this.hosts.beginRecording(note.host.hostname);
    }
    if (!this.hosts.isSelected) return;
    if (note?.host || this.#newFile !== undefined) this.#beginSection(record.time, note);
    this.#time = record.time ?? this.#time;
    if (note) this.#addNote(note);
    else if (record.protocol === "note") this.#addLostNote(record.json);
    else this.#addMessage(record);
    if (record.time !== null) this.first ??= this.#stamp();
  }

  #beginSection(isoTime: string | null, note: Note | undefined): void {
    const time = isoTime === null ? NaN : timeOf(isoTime);
    if (!this.#clock.beginSection(time, note?.clock_offset)) throw this.#backInTime(this.#clock.last.time, time);
    this.#newFile = undefined;
    this.#lastSampleEnd = undefined;
    this.#forgetReadings();
    this.isRecording = note?.host !== undefined;
  }

  #forgetReadings(): void {
    this.#repeatable = new RepeatableExchanges();
    this.#series = new SeriesReader();
  }

  #backInTime(from: number, to: number): RdmamonError {
    const times = `from ${formatTime(from)} to ${formatTime(to)}`;
    const message = this.#newFile === undefined
      ? `The capture goes back in time, ${times}: its parts were joined in the wrong order. ` +
        "Name each part with --from, or their folder, and they are put in order."
      : `${this.#newFile} overlaps the file before it, and goes back in time ${times}. Leave out one of them.`;
    return new RdmamonError("invalid", message);
  }

  /** Most messages end no exchange, and need no stamp. */
  #stamp(): Stamp {
    return this.#clock.stamp(this.#time);
  }

  #addLoss(loss: Loss): void {
    this.#emit({ type: "loss", stamp: this.#stamp(), loss });
  }

  #addLostNote(json: Uint8Array): void {
    if (mayHoldRises(json)) this.#loseRises();
    else this.#addLoss(lossOfNote(json));
  }

  /** Later rises would be added to values that are too low. */
  #loseRises(): void {
    this.#forgetReadings();
    this.#addLoss({ kind: "note", sysfs: "unknown" });
  }

  #addMessage(message: Message): void {
    if (message.protocol !== "nldev") this.foreignMessages++;
    if (message.protocol === "mad") {
      this.#addPerf(message);
    } else if (message.protocol === "nldev") {
      if (message.error) this.#addLoss({ kind: "message" });
      if (message.direction === "event") this.#addEvent("kernel", message.attributes);
      else this.#pairing.add(message);
    } else if (message.protocol === "netlink" && message.family === NETLINK_RDMA && message.error && !message.client) {
      // Too little of it is left to tell whose reply it was.
      this.#addLoss({ kind: "message" });
      this.#pairing.addFragment();
    }
  }

  #addEvent(kind: DeviceEvent["kind"], attributes: DeviceEvent["attributes"]): void {
    const stamp = this.#stamp();
    this.#emit({ type: "event", stamp, event: { ...stamp, kind, attributes } });
  }

  #addPerf(mad: MadMessage): void {
    const sample = perfSampleOf(mad);
    if (!sample) return;
    const subject = `perf ${sample.address} ${sample.port} ${sample.attribute}`;
    this.#emit({ type: "perf", stamp: this.#stamp(), sample, subject, hasCounters: true });
  }

  #exchangeEntry(exchange: Exchange): ExchangeEntry {
    const question = questionOf(exchange.request);
    return {
      type: "exchange",
      stamp: this.#stamp(),
      exchange,
      question,
      subject: TOPICS_WITHOUT_SUBJECT.has(question.topic) ? undefined : subjectOf(exchange, question),
      hasCounters: question.topic === "counters",
    };
  }

  #addExchange(exchange: Exchange): void {
    const entry = this.#exchangeEntry(exchange);
    this.#repeatable.add(entry.subject ?? subjectOf(exchange, entry.question), entry);
    this.#emit(entry);
  }

  /** It is not repeatable: a later `again` refers to the last answer that did come. */
  #addUnanswered({ command, attributes, dump, reason }: NonNullable<Note["unanswered"]>): void {
    const request = { command, attributes, isDump: dump };
    this.#emit(
      this.#exchangeEntry({ seq: 0, request, replies: [], refusal: noAnswerRefusal(reason), isComplete: true }),
    );
  }

  #addNote(note: Note): void {
    // A recorder writes each exchange in one piece, so a dump that is still open will never end.
    if (this.isRecording) this.#pairing.finish();
    if (note.clock_offset !== undefined) this.#clock.setOffset(note.clock_offset);
    if (!this.isRecording && isFromRecorder(note)) {
      this.isRecording = true;
      this.#addLoss({ kind: "start" });
    }
    const stamp = this.#stamp();
    if (note.sample !== undefined) this.#endSample(stamp);
    for (const [seq, age] of note.again ?? []) {
      const entry = this.#repeatable.get(seq);
      if (!entry) continue;
      const { type, exchange, question, subject, hasCounters } = entry;
      const earlier = { time: stamp.time - age, clock: stamp.clock - age };
      this.#emit({ type, stamp: earlier, exchange, question, subject, hasCounters });
    }
    for (const rise of note.rises ?? []) this.#addRise(rise, stamp);
    if (note.series !== undefined) this.#series.begin(note.series, note);
    if (note.unanswered) this.#addUnanswered(note.unanswered);
    if (note.lost) this.#addLoss(note.lost);
    if (note.event) this.#addEvent(note.event.kind, note.event.attributes);
    this.#emitNote(note, stamp);
  }

  /** A row whose first reading is missing is passed over, since that loss has been reported. */
  #addRise(rise: Rise, noted: Stamp): void {
    const [name, age, rises] = rise;
    const time = (Math.round(noted.time * 1000) - age) / 1000;
    const stamp = { time, clock: time - (noted.time - noted.clock) };
    if (typeof name === "string") {
      const note = this.#series.next(rise);
      if (note) this.#emitNote(note, stamp);
      else if (this.#series.has(name)) this.#loseRises();
      return;
    }
    const old = this.#repeatable.get(name);
    if (!old) return;
    const { type, question, subject, hasCounters } = old;
    const exchange = rises ? withRises(old.exchange, rises) : old.exchange;
    if (!exchange) return this.#loseRises();
    const entry = { type, stamp, exchange, question, subject, hasCounters };
    if (rises) this.#repeatable.update(entry);
    this.#emit(entry);
  }

  #emitNote(note: Note, stamp: Stamp): void {
    const subject = note.sysfs ? sysfsSubject(note.sysfs.part)(note.sysfs.device) : note.network && "network";
    this.#emit({ type: "note", stamp, note, subject, hasCounters: note.sysfs?.part === "counters" });
  }

  /** Packets within a sample can overlap, but the samples themselves are always in order. */
  #endSample(stamp: Stamp): void {
    const previous = this.#lastSampleEnd;
    if (previous && stamp.clock < previous.clock - ORDER_TOLERANCE_MS) {
      throw this.#backInTime(previous.time, stamp.time);
    }
    this.#lastSampleEnd = stamp;
  }
}
