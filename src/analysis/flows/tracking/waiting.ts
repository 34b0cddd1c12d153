// Measures how long a flow waits: the latency of its responses, and its longest stall.
import type { PacketRecord } from "../../../protocol/core/packet-record.ts";
import { f64, u32 } from "./columns.ts";
import type { FlowTable } from "./flow-table.ts";

export class Waiting {
  readonly #flows: FlowTable;
  readonly #since;

  constructor(flows: FlowTable) {
    this.#flows = flows;
    this.#since = flows.rows.columns({ time: f64(), frame: u32() });
  }

  /** The flow has made progress, or has begun to wait for a response. */
  restart(flow: number, packet: PacketRecord): void {
    this.#since.time[flow] = packet.time;
    this.#since.frame[flow] = packet.frame;
  }

  startOf(flow: number): { time: number; frame: number } {
    return { time: this.#since.time[flow], frame: this.#since.frame[flow] };
  }

  /** The flow has waited up to this packet, though not from before `notBefore`. */
  measure(flow: number, packet: PacketRecord, notBefore: number = -Infinity): void {
    const { times } = this.#flows;
    const start = Math.max(this.#since.time[flow], notBefore);
    const stall = packet.time - start;
    this.#flows.announce(flow, "stall", packet, stall);
    if (stall <= times.stall[flow]) return;
    times.stall[flow] = stall;
    times.stallStart[flow] = start;
    times.stallFrame[flow] = this.#since.frame[flow];
  }

  addLatency(flow: number, latency: number): void {
    const { latencies, latencySum, latencyMin, latencyMax } = this.#flows.times;
    // Clocks of merged captures differ.
    if (latency < 0) return;
    if (latencies[flow]++ === 0 || latency < latencyMin[flow]) latencyMin[flow] = latency;
    if (latency > latencyMax[flow]) latencyMax[flow] = latency;
    latencySum[flow] += latency;
  }
}
