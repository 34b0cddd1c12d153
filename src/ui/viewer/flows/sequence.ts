// Collects the points of one flow's chart of PSN against time.
import { isStall } from "../../../analysis/flows/story.ts";
import type { FlowStep, FlowTable } from "../../../analysis/flows/tracking/flow-table.ts";
import { psnDistance } from "../../../analysis/flows/tracking/psn.ts";
import type { PacketRecord } from "../../../protocol/core/packet-record.ts";

export const POINT_KINDS = ["request", "response", "congestion", "retransmission", "nak", "stall"] as const;
export type PointKind = (typeof POINT_KINDS)[number];

/** In nanoseconds, as `PacketRecord.time`. */
export type Period = [start: number, end: number];

export interface SequencePoint {
  frame: number;
  time: number;
  /** It goes on past 2^24, so that a wrap is no jump. */
  psn: number;
  /** For a stall: when it began. */
  since?: number;
}

export interface Sequence {
  points: Record<PointKind, SequencePoint[]>;
  /** Whether points were left out. A shorter period shows more of them. */
  isThinned: boolean;
}

/** Of each kind. Beyond it, every other point is dropped. */
const MAX_POINTS = 8000;

function kindOf(step: FlowStep): PointKind | undefined {
  if (step === "request" || step === "response" || step === "retransmission" || step === "stall") return step;
  if (step === "late_request" || step === "psn_reused") return "retransmission";
  if (step === "marked" || step === "marked_response") return "congestion";
  return step.startsWith("nak_") ? "nak" : undefined;
}

const forEachKind = <Value>(make: () => Value): Record<PointKind, Value> =>
  Object.fromEntries(POINT_KINDS.map((kind) => [kind, make()])) as Record<PointKind, Value>;

export class SequenceRecorder implements Sequence {
  readonly points = forEachKind((): SequencePoint[] => []);
  isThinned = false;
  readonly #period: Period;
  readonly #thinning = forEachKind(() => ({ seen: 0, stride: 1 }));
  #psn: number | undefined;

  constructor(period: Period = [-Infinity, Infinity]) {
    this.#period = period;
  }

  observe(flows: FlowTable, flow: number, step: FlowStep, packet: PacketRecord, amount: number): void {
    const kind = kindOf(step);
    if (!kind || (kind === "stall" && !isStall(flows, flow, amount))) return;
    const { frame, time } = packet;
    const psn = this.#psn = this.#psn === undefined ? packet.psn : this.#psn + psnDistance(packet.psn, this.#psn);
    const since = kind === "stall" ? time - amount : undefined;
    if (time < this.#period[0] || (since ?? time) > this.#period[1]) return;
    const thinning = this.#thinning[kind];
    if (thinning.seen++ % thinning.stride !== 0) return;
    if (this.points[kind].push({ frame, time, psn, since }) < MAX_POINTS) return;
    this.points[kind] = this.points[kind].filter((_, i) => i % 2 === 0);
    thinning.stride *= 2;
    this.isThinned = true;
  }
}
