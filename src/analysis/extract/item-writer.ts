import { hasCode } from "../../base/errors.ts";
import { encodeNetlink } from "../../protocol/nldev/encode.ts";
import type { RecordingWriter } from "../../sources/recording/writer.ts";
import type { Exchange } from "../../sources/replay/pairing.ts";
import type { DeviceEvent, Stamp } from "../../sources/source.ts";
import { encodeExchange } from "./encode-exchange.ts";
import type { Facts, Item } from "../../sources/replay/items.ts";

/** Writes items as a recording. */
export class ItemWriter {
  readonly #writer: RecordingWriter;
  /** Most exchanges of a recording repeat an earlier one, and need not be encoded again. */
  readonly #encoded = new WeakMap<Exchange, Uint8Array[]>();
  #lastSeq = 0;
  #lastClock = -Infinity;

  constructor(writer: RecordingWriter) {
    this.#writer = writer;
  }

  add(item: Item): void {
    // The writer dates a repeated answer back from the next note, which therefore must not be the older of the two.
    if (item.stamp.clock < this.#lastClock) this.#writer.flush();
    this.#lastClock = item.stamp.clock;
    try {
      this.#write(item);
    } catch (error) {
      if (!hasCode(error, "invalid")) throw error;
      // A malformed message can decode to values that no sound one has.
      this.#writer.note(item.stamp, { lost: { kind: "message" } });
    }
  }

  /** `start` is on the monotonic clock. */
  endSample(now: Stamp, start: number): void {
    // A replay's present is its last packet before the mark, and the original's may have been left out.
    if (this.#lastClock < now.clock) this.#writer.note(now, {});
    this.#writer.endSample(now, Math.min(start, now.clock));
  }

  #write(item: Item): void {
    switch (item.type) {
      case "host":
        return this.#writer.start(item.stamp, item.host);
      case "exchange":
        return this.#writeExchange(item.exchange, item.stamp);
      case "event":
        return this.#writeEvent(item.event, item.stamp);
      case "sysfs":
        return this.#writer.sysfs(item.device, item.part, item.reading);
      case "network":
        return this.#writer.network(item.stamp, item.question, item.outcome);
      case "facts":
        return this.#writeFacts(item.facts, item.stamp);
    }
  }

  #writeExchange(exchange: Exchange, stamp: Stamp): void {
    const { request: { command, attributes, isDump = false }, refusal, isComplete } = exchange;
    if (refusal?.noAnswer) {
      return this.#writer.note(stamp, { unanswered: { command, attributes, dump: isDump, reason: refusal.noAnswer } });
    }
    // Neither has any effect on a replay.
    if (typeof command === "number" || (!isComplete && !isDump)) return;
    const datagrams = this.#encoded.get(exchange) ?? encodeExchange(exchange, ++this.#lastSeq);
    this.#encoded.set(exchange, datagrams);
    this.#writer.exchange(datagrams.map((bytes) => ({ stamp, bytes })), isDump);
    // Any note tells a replay that the dump before it will not go on.
    if (!isComplete) this.#writer.note(stamp, {});
  }

  #writeEvent({ kind, attributes }: DeviceEvent, stamp: Stamp): void {
    if (kind !== "kernel") return this.#writer.note(stamp, { event: { kind, attributes } });
    this.#writer.kernelEvent({ stamp, bytes: encodeNetlink({ command: "MONITOR", flags: 0, attributes }) });
  }

  #writeFacts({ sysfs_devices, ...others }: Facts, stamp: Stamp): void {
    if (sysfs_devices) this.#writer.sysfsDevices(stamp, sysfs_devices);
    if (Object.values(others).some((value) => value !== undefined)) this.#writer.note(stamp, others);
  }
}
