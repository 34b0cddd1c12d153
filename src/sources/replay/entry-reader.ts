// Reads the files of a capture one after another, and queues their entries.
import { isBuffer } from "../../base/bytes.ts";
import { hasCode, RdmamonError } from "../../base/errors.ts";
import type { CaptureInput } from "../../capture/chunks.ts";
import { type NoteRecord, readRecordBatches } from "../../capture/read.ts";
import type { Message } from "../../protocol/messages.ts";
import type { Stamp } from "../source.ts";
import { DeviceNameLog } from "./device-names.ts";
import { type Entry, EntryBuilder } from "./entries.ts";
import { letSignalsIn, unlessAborted } from "./interruption.ts";

/** One file of a capture. */
export interface CapturePart {
  name: string;
  read(): CaptureInput;
  /** A stream, such as a pipe, can be read only once. */
  isStream: boolean;
}

type Batch = (Message | NoteRecord)[];

/** A stream whose last packet is younger than this is still being recorded, and may never end. */
const LIVE_STREAM_LAG_MS = 5000;

export function asPart(input: CaptureInput): CapturePart {
  const isWhole = ArrayBuffer.isView(input) || isBuffer(input) || input instanceof Blob;
  return { name: "the capture", read: () => input, isStream: !isWhole };
}

/** Puts the file's name before an error that does not have it. */
export function inFile(name: string, error: RdmamonError): RdmamonError {
  return error.code === "io" ? error : new RdmamonError(error.code, `${name}: ${error.message}`, error);
}

export class EntryReader {
  /** The first place where a file is cut short or damaged. The rest of that file is lost, but not the next file. */
  damage: RdmamonError | undefined;
  /** Has the names in all that has been read, which is more than has been taken. */
  readonly deviceNames = new DeviceNameLog();
  /** While it is aborted, `peek` reads no further. */
  signal: AbortSignal | undefined;
  hasEnded = false;
  readonly #parts: readonly CapturePart[];
  readonly #builder: EntryBuilder;
  readonly #openedAt = Date.now();
  #partIndex = 0;
  #batches: AsyncGenerator<Batch, void, void> | undefined;
  /** A read that an abort has left unfinished. */
  #pendingRead: Promise<IteratorResult<Batch, void>> | undefined;
  #queue: Entry[] = [];
  #next = 0;
  #isDiscarding = false;

  constructor(parts: readonly CapturePart[], host?: string) {
    this.#parts = parts;
    this.#builder = new EntryBuilder(host, (entry) => {
      this.deviceNames.add(entry);
      if (!this.#isDiscarding) this.#queue.push(entry);
    });
  }

  /** The first packet that holds a message or a note. */
  get first(): Stamp | undefined {
    return this.#builder.first;
  }

  get isRecording(): boolean {
    return this.#builder.isRecording;
  }

  get foreignMessages(): number {
    return this.#builder.foreignMessages;
  }

  /** How many entries have been read but not taken. */
  get queued(): number {
    return this.#queue.length - this.#next;
  }

  /** Whether reading has caught up with a recorder that is writing to the stream now. */
  get isLive(): boolean {
    const { time } = this.#builder.last;
    const isNow = time >= this.#openedAt && Math.abs(Date.now() - time) < LIVE_STREAM_LAG_MS;
    return isNow && this.#parts[this.#partIndex]?.isStream;
  }

  /** The entry that is `ahead` places after the next, if it has been read. It saves waiting for `peek`. */
  peekQueued(ahead: number = 0): Entry | undefined {
    return this.#queue[this.#next + ahead];
  }

  /** The entry that is `ahead` places after the next. */
  async peek(ahead: number = 0): Promise<Entry | undefined> {
    while (ahead >= this.queued && await this.readMore());
    return this.peekQueued(ahead);
  }

  /** The next entry, once `peek` has shown that there is one. */
  take(): Entry {
    return this.#queue[this.#next++];
  }

  /** Reads to the end and queues nothing more, to learn the devices' names or to meet a second host. */
  async skimRest(): Promise<void> {
    this.#isDiscarding = true;
    while (!this.isLive && await this.readMore());
  }

  /** Reads one batch. Returns false at the end, or if the signal has aborted. */
  async readMore(): Promise<boolean> {
    if (this.hasEnded) return false;
    if (this.signal) await letSignalsIn();
    if (this.signal?.aborted) return false;
    if (this.#next > 0) this.#queue = this.#queue.slice(this.#next);
    this.#next = 0;
    const batch = await this.#nextBatch();
    if (batch === "aborted") return false;
    if (batch === "end of file") this.#endFile();
    else for (const record of batch) this.#builder.add(record);
    // The error names every host, and comes before any answer that can still be held back.
    return this.#builder.hosts.isAmbiguous ? await this.readMore() : true;
  }

  async #nextBatch(): Promise<Batch | "aborted" | "end of file"> {
    const part = this.#parts[this.#partIndex];
    if (!this.#batches) {
      this.#batches = readRecordBatches(part.read());
      this.#builder.beginFile(part.name);
    }
    try {
      this.#pendingRead ??= this.#batches.next();
      const result = await unlessAborted(this.#pendingRead, this.signal);
      if (!result) return "aborted";
      this.#pendingRead = undefined;
      return result.value ?? "end of file";
    } catch (error) {
      this.#pendingRead = undefined;
      if (!hasCode(error, "truncated", "damaged", "too_large")) throw error;
      if (!this.#isDiscarding) this.damage ??= this.#parts.length > 1 ? inFile(part.name, error) : error;
      return "end of file";
    }
  }

  #endFile(): void {
    this.#batches = undefined;
    this.#builder.endFile();
    this.#partIndex++;
    if (this.#partIndex < this.#parts.length) return;
    this.hasEnded = true;
    this.#builder.hosts.finish();
  }

  async close(): Promise<void> {
    this.hasEnded = true;
    // A silent pipe would never finish its read, and a generator cannot be closed before that.
    if (this.#pendingRead) this.#pendingRead.then(() => this.#batches?.return()).catch(ignoreLateFailure);
    else await this.#batches?.return();
  }
}

/** Nobody wants the rest of the input any more, so it does not matter that it cannot be read. */
function ignoreLateFailure(): void {}
