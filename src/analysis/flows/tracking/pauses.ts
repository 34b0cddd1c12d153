// Counts pause and PFC frames by their sender and priority.
import { toHex } from "../../../base/text/escape.ts";
import type { PacketRecord } from "../../../protocol/core/packet-record.ts";
import { RecordKind, RecordWord } from "../../../protocol/schema/packet-record.ts";

/** Keeps invented addresses from filling memory. Further senders share one entry for each priority. */
const MAX_SENDERS = 4096;
/** The longest pause lasts 3.4 ms at 10 Gb/s, and less on faster links. One that is renewed within it is unbroken. */
const MAX_PAUSE_NS = 3.4e6;

export interface PauseTally {
  /** The MAC address, or null where the capture lacks it. */
  source: string | null;
  /** Null for a pause of the whole link. */
  priority: number | null;
  /** The frames that ask for a pause. Those that end one are not counted. */
  frames: number;
  firstFrame: number;
  /** In nanoseconds, as `PacketRecord.time`. */
  first: number;
  last: number;
  longestRun: number;
  runStart: number | undefined;
}

export class Pauses {
  readonly #tallies = new Map<string, PauseTally>();

  get isEmpty(): boolean {
    return this.#tallies.size === 0;
  }

  get tallies(): PauseTally[] {
    return [...this.#tallies.values()];
  }

  add(packet: PacketRecord): void {
    const mac = packet.bytes(RecordWord.Source, 6);
    const source = mac.some((byte) => byte !== 0) ? toHex(mac).replace(/..\B/g, "$&:") : null;
    if (packet.kind === RecordKind.Pause) return this.#count(source, null, packet.length > 0, packet);
    const times = packet.bytes(RecordWord.Destination, 16);
    for (let priority = 0; priority < 8; priority++) {
      const isPause = times[2 * priority] > 0 || times[2 * priority + 1] > 0;
      if (packet.length >> priority & 1) this.#count(source, priority, isPause, packet);
    }
  }

  #count(sender: string | null, priority: number | null, isPause: boolean, { frame, time }: PacketRecord): void {
    const source = this.#tallies.size < MAX_SENDERS || this.#tallies.has(`${sender} ${priority}`) ? sender : null;
    const key = `${source} ${priority}`;
    let tally = this.#tallies.get(key);
    if (!isPause) {
      if (tally) tally.runStart = undefined;
      return;
    }
    if (!tally) {
      tally = {
        source,
        priority,
        frames: 0,
        firstFrame: frame,
        first: time,
        last: time,
        longestRun: 0,
        runStart: time,
      };
      this.#tallies.set(key, tally);
    }
    if (tally.runStart === undefined || time - tally.last > MAX_PAUSE_NS) tally.runStart = time;
    tally.frames++;
    tally.last = time;
    tally.longestRun = Math.max(tally.longestRun, time - tally.runStart);
  }
}
