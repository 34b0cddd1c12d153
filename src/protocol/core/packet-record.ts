// Reads the records of fixed size that the core writes for packets (see schema/packet-record.ts).
import { RecordFlag, RecordWord } from "../schema/packet-record.ts";
import { type Operation, operationOf, type ServiceName, serviceOf } from "../schema/transport.ts";

const OPERATIONS = Array.from({ length: 256 }, (_, opcode) => operationOf(opcode));
const SERVICES = Array.from({ length: 256 }, (_, opcode) => serviceOf(opcode));

/**
 * A cursor over a run of records, so that a packet costs no allocation. `RecordWord` describes its members; those that
 * a packet lacks are -1.
 */
export class PacketRecord {
  words: Int32Array = new Int32Array(0);
  /** The index of the current record's first word. */
  at = 0;
  /** The second since 1970 from which `time` counts: that of the first record with a time. */
  epoch: number | undefined;
  hasNanoseconds = false;
  /** Nanoseconds since `epoch`. A packet without a time keeps that of the one before. */
  time = 0;

  /** Starts on a run of records. Call `next` for the first. */
  open(run: Uint8Array): void {
    this.words = new Int32Array(run.buffer, run.byteOffset, run.length / 4);
    this.at = -RecordWord.Count;
  }

  /** Moves to the next record, and returns false if there is none. */
  next(): boolean {
    if (this.at + RecordWord.Count >= this.words.length) return false;
    this.at += RecordWord.Count;
    if (!this.has(RecordFlag.HasTime)) return true;
    const seconds = this.word(RecordWord.Seconds) >>> 0;
    this.epoch ??= seconds;
    this.time = (seconds - this.epoch) * 1e9 + this.word(RecordWord.Nanoseconds);
    this.hasNanoseconds ||= this.has(RecordFlag.HasNanoseconds);
    return true;
  }

  word(index: number): number {
    return this.words[this.at + index];
  }

  has(flag: number): boolean {
    return (this.word(RecordWord.Flags) & flag) !== 0;
  }

  /** The bytes from a word on, valid while the run is. */
  bytes(index: number, length: number): Uint8Array {
    return new Uint8Array(this.words.buffer, this.words.byteOffset + (this.at + index) * 4, length);
  }

  get kind(): number {
    return this.word(RecordWord.Kind);
  }

  get frame(): number {
    return this.word(RecordWord.Frame) >>> 0;
  }

  get opcode(): number {
    return this.word(RecordWord.Opcode);
  }

  get operation(): Operation | undefined {
    return OPERATIONS[this.opcode];
  }

  get service(): ServiceName | undefined {
    return SERVICES[this.opcode];
  }

  get destinationQp(): number {
    return this.word(RecordWord.DestinationQp);
  }

  get sourceQp(): number {
    return this.word(RecordWord.SourceQp);
  }

  get psn(): number {
    return this.word(RecordWord.Psn);
  }

  get payload(): number {
    return this.word(RecordWord.Payload);
  }

  get syndrome(): number {
    return this.word(RecordWord.Syndrome);
  }

  get length(): number {
    return this.word(RecordWord.Length) >>> 0;
  }

  get address(): number {
    return this.word(RecordWord.Address);
  }

  get content(): number {
    return this.word(RecordWord.Content);
  }

  get vantage(): number {
    return this.word(RecordWord.Vantage);
  }

  get ipId(): number {
    return this.word(RecordWord.IpId);
  }

  get udpPort(): number {
    return this.word(RecordWord.UdpPort);
  }
}
