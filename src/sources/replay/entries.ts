// Turns a capture into the things that happened in it: exchanges with the kernel, events and notes.
import type { CaptureInput } from "../../capture/chunks.ts";
import { type NoteRecord, readRecordBatches } from "../../capture/read.ts";
import { hasCode, type RdmamonError } from "../../base/errors.ts";
import type { Message } from "../../protocol/messages.ts";
import { type Note, parseNote } from "../recording/notes.ts";
import { type Question, questionOf } from "../questions.ts";
import type { DeviceEvent, PerfSample, Stamp } from "../source.ts";
import { CaptureClock } from "./clock.ts";
import { type Exchange, Pairing } from "./pairing.ts";
import { perfSampleOf } from "./perf-samples.ts";

export type Entry =
  & {
    stamp: Stamp;
    /** For a reading: what was read. A poller has begun its next sample when one comes again. */
    subject?: string;
    hasCounters?: boolean;
  }
  & (
    | { type: "exchange"; exchange: Exchange; question: Question }
    | { type: "event"; event: DeviceEvent }
    | { type: "note"; note: Note }
    | { type: "perf"; subject: string; sample: PerfSample }
  );

type ExchangeEntry = Entry & { type: "exchange" };

/** Bounds what is kept of devices that have long gone. A recorder writes an answer out again well before this. */
const MOST_REPEATABLE = 65_536;

function subjectOf({ request }: Exchange, question: Question): string {
  const { dev_index, port_index, driver_details = 0 } = request.attributes;
  const what = question.topic === "resources" ? `${request.command} ${question.kind}` : question.topic;
  return `${what} ${dev_index}/${port_index} ${driver_details} ${request.isDump}`;
}

export class EntryReader {
  /** Why the capture ended early. */
  damage: RdmamonError | undefined;
  malformed = 0;
  /** The first packet that holds a message or a note. */
  first: Stamp | undefined;
  readonly #batches: AsyncGenerator<(Message | NoteRecord)[], void, void>;
  readonly #clock = new CaptureClock();
  readonly #pairing = new Pairing((exchange) => this.#addExchange(exchange));
  /** In a recording, the last exchange on each subject, which a note can repeat. */
  #repeatable: { bySeq: Map<number, ExchangeEntry>; seqOf: Map<string, number> } | undefined;
  #time: string | null = null;
  #queue: Entry[] = [];
  #next = 0;
  #hasEnded = false;

  constructor(input: CaptureInput) {
    this.#batches = readRecordBatches(input);
  }

  /** The entry that is `ahead` places after the next. */
  async peek(ahead: number = 0): Promise<Entry | undefined> {
    while (this.#next + ahead >= this.#queue.length && !this.#hasEnded) await this.#readBatch();
    return this.#queue[this.#next + ahead];
  }

  /** The next entry, once `peek` has shown that there is one. */
  take(): Entry {
    return this.#queue[this.#next++];
  }

  async close(): Promise<void> {
    await this.#batches.return();
  }

  async #readBatch(): Promise<void> {
    this.#queue = this.#queue.slice(this.#next);
    this.#next = 0;
    try {
      const { value: batch } = await this.#batches.next();
      if (batch) return batch.forEach((record) => this.#addRecord(record));
    } catch (error) {
      if (!hasCode(error, "truncated", "damaged", "too_large")) throw error;
      this.damage = error;
    }
    this.#hasEnded = true;
    this.#pairing.finish();
  }

  /** Most messages end no exchange, and need no stamp. */
  #stamp(): Stamp {
    return this.#clock.stamp(this.#time);
  }

  #addRecord(record: Message | NoteRecord): void {
    this.#time = record.time ?? this.#time;
    if (record.protocol === "note") this.#addNote(record);
    else if (record.protocol === "mad") this.#addPerf(perfSampleOf(record));
    else if (record.protocol === "nldev") {
      if (record.error) this.malformed++;
      if (record.direction === "event") this.#addEvent("kernel", record.attributes);
      else this.#pairing.add(record);
    }
    if (record.time !== null) this.first ??= this.#stamp();
  }

  #addEvent(kind: DeviceEvent["kind"], attributes: DeviceEvent["attributes"]): void {
    const stamp = this.#stamp();
    this.#queue.push({ type: "event", stamp, event: { ...stamp, kind, attributes } });
  }

  #addPerf(sample: PerfSample | undefined): void {
    if (!sample) return;
    const subject = `perf ${sample.address} ${sample.port} ${sample.attribute}`;
    this.#queue.push({ type: "perf", stamp: this.#stamp(), sample, subject, hasCounters: true });
  }

  #addExchange(exchange: Exchange): void {
    const question = questionOf(exchange.request), subject = subjectOf(exchange, question);
    const entry: ExchangeEntry = {
      type: "exchange",
      stamp: this.#stamp(),
      exchange,
      question,
      // Every `rdma` command starts by listing the devices.
      subject: ["devices", "change", "other"].includes(question.topic) ? undefined : subject,
      hasCounters: question.topic === "counters",
    };
    this.#queue.push(entry);
    if (!this.#repeatable) return;
    const { bySeq, seqOf } = this.#repeatable;
    bySeq.delete(seqOf.get(subject) ?? -1);
    seqOf.delete(subject);
    if (seqOf.size >= MOST_REPEATABLE) {
      const [[oldest, seq]] = seqOf;
      seqOf.delete(oldest);
      bySeq.delete(seq);
    }
    bySeq.set(exchange.seq, entry);
    seqOf.set(subject, exchange.seq);
  }

  #addNote({ json }: NoteRecord): void {
    const note = parseNote(json);
    if (!note) return void this.malformed++;
    if (note.host) this.#repeatable = { bySeq: new Map(), seqOf: new Map() };
    if (note.clock_offset !== undefined) this.#clock.setOffset(note.clock_offset);
    const stamp = this.#stamp();
    for (const [seq, age] of note.again ?? []) {
      const entry = this.#repeatable?.bySeq.get(seq);
      if (entry) this.#queue.push({ ...entry, stamp: { time: stamp.time - age, clock: stamp.clock - age } });
    }
    if (note.event) this.#addEvent(note.event.kind, note.event.attributes);
    const subject = note.sysfs && `sysfs ${note.sysfs.part} ${note.sysfs.device}`;
    this.#queue.push({ type: "note", stamp, note, subject, hasCounters: note.sysfs?.part === "counters" });
  }
}
