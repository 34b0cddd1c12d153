import type { PacketRecord } from "../../protocol/core/packet-record.ts";

/** Turns the analysis's times, which are nanoseconds since the second of the first packet, into those of `decode`. */
export class CaptureClock {
  readonly #packet: Pick<PacketRecord, "epoch" | "hasNanoseconds">;
  #second = NaN;
  #prefix = "";

  constructor(packet: Pick<PacketRecord, "epoch" | "hasNanoseconds">) {
    this.#packet = packet;
  }

  get hasTimes(): boolean {
    return this.#packet.epoch !== undefined;
  }

  /** ISO 8601, or null in a capture without times. */
  iso(time: number): string | null {
    const { epoch, hasNanoseconds } = this.#packet;
    if (epoch === undefined || !Number.isFinite(time)) return null;
    const second = Math.floor(time / 1e9);
    if (second !== this.#second) this.#prefix = new Date((epoch + second) * 1000).toISOString().slice(0, 20);
    this.#second = second;
    const fraction = String(Math.min(Math.floor(time - second * 1e9), 999_999_999)).padStart(9, "0");
    return `${this.#prefix}${hasNanoseconds ? fraction : fraction.slice(0, 6)}Z`;
  }

  /** Milliseconds since 1970, or undefined in a capture without times. */
  milliseconds(time: number): number | undefined {
    const { epoch } = this.#packet;
    return epoch === undefined || !Number.isFinite(time) ? undefined : epoch * 1000 + time / 1e6;
  }
}

/** `850 ns`, `12.3 µs`, `550 ms`, `3.28 s`. */
export function formatNanoseconds(nanoseconds: number): string {
  const [divisor, unit] = nanoseconds >= 999.5e6
    ? [1e9, "s"]
    : nanoseconds >= 999.5e3
    ? [1e6, "ms"]
    : nanoseconds >= 999.5
    ? [1e3, "µs"]
    : [1, "ns"];
  const value = nanoseconds / divisor;
  return `${value >= 100 ? Math.round(value) : Number(value.toPrecision(3))} ${unit}`;
}
