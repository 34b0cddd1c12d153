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

  // These are copied out of each record. As getters they were too many to be inlined, and took a quarter of the time.
  kind = 0;
  frame = 0;
  opcode = 0;
  operation: Operation | undefined;
  service: ServiceName | undefined;
  destinationQp = 0;
  sourceQp = 0;
  psn = 0;
  payload = 0;
  syndrome = 0;
  length = 0;
  address = 0;
  content = 0;
  vantage = 0;
  ipId = 0;
  udpPort = 0;
  #flags = 0;

  /** Starts on a run of records. Call `next` for the first. */
  open(run: Uint8Array): void {
    this.words = new Int32Array(run.buffer, run.byteOffset, run.length / 4);
    this.at = -RecordWord.Count;
  }

  /** Moves to the next record, and returns false if there is none. */
  next(): boolean {
    if (this.at + RecordWord.Count >= this.words.length) return false;
    this.at += RecordWord.Count;
    this.#copyMembers();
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
    return (this.#flags & flag) !== 0;
  }

  /** Whether the record before it in the run is of the same kind and has the same addresses, as most in a burst do. */
  repeatsAddresses(): boolean {
    const { words, at } = this;
    if (at === 0 || words[at - RecordWord.Count + RecordWord.Kind] !== this.kind) return false;
    for (let i = at + RecordWord.Source; i < at + RecordWord.Count; i++) {
      if (words[i] !== words[i - RecordWord.Count]) return false;
    }
    return true;
  }

  /** The bytes from a word on, valid while the run is. */
  bytes(index: number, length: number): Uint8Array {
    return new Uint8Array(this.words.buffer, this.words.byteOffset + (this.at + index) * 4, length);
  }

  #copyMembers(): void {
    const { words, at } = this;
    this.#flags = words[at + RecordWord.Flags];
    this.kind = words[at + RecordWord.Kind];
    this.frame = words[at + RecordWord.Frame] >>> 0;
    this.opcode = words[at + RecordWord.Opcode];
    this.destinationQp = words[at + RecordWord.DestinationQp];
    this.sourceQp = words[at + RecordWord.SourceQp];
    this.psn = words[at + RecordWord.Psn];
    this.payload = words[at + RecordWord.Payload];
    this.syndrome = words[at + RecordWord.Syndrome];
    this.length = words[at + RecordWord.Length] >>> 0;
    this.address = words[at + RecordWord.Address];
    this.content = words[at + RecordWord.Content];
    this.vantage = words[at + RecordWord.Vantage];
    this.ipId = words[at + RecordWord.IpId];
    this.udpPort = words[at + RecordWord.UdpPort];
    this.operation = OPERATIONS[this.opcode];
    this.service = SERVICES[this.opcode];
  }
}
