// Reads a capture through the core and the tracker, and holds the result.
import { hasCode, type RdmamonError } from "../../base/errors.ts";
import type { CaptureTime } from "../../base/time.ts";
import type { CaptureInput } from "../../capture/chunks.ts";
import { type NoteRecord, readCapture } from "../../capture/read.ts";
import { CaptureDecoder, type Totals } from "../../protocol/core/capture-decoder.ts";
import { type ConnectSummary, ConnectTracker } from "../../protocol/mad/connects.ts";
import type { Message } from "../../protocol/messages.ts";
import { Format, IndexFlag } from "../../protocol/schema/abi.ts";
import { PacketMode } from "../../protocol/schema/packet-record.ts";
import { CaptureClock } from "./clock.ts";
import { describeFlow } from "./describe.ts";
import { Diagnosis, PROBLEMS } from "./diagnosis.ts";
import type { FlowObserver } from "./tracking/flow-table.ts";
import { FlowTracker } from "./tracking/tracker.ts";
import type { Flow } from "./types.ts";

export interface ReadOptions {
  since?: CaptureTime;
  until?: CaptureTime;
  observer?: FlowObserver;
  /** Is asked after each batch, and ends the reading early with true. */
  shouldStop?: (progress: ReadProgress) => boolean;
}

export interface ReadProgress {
  /** Whether there has been a RoCE or InfiniBand packet other than a MAD, or a pause frame. */
  hasTraffic: boolean;
  /** Whether there has been a message that tells of a host's devices, or a note, which only recordings have. */
  hasHost: boolean;
}

/** The flows of one capture. A flow is named by its number, which is the same in every reading of that capture. */
export class FlowAnalysis {
  readonly diagnosis: Diagnosis;
  readonly clock: CaptureClock;
  readonly totals: Totals;
  readonly connects: ConnectSummary;
  readonly damage: RdmamonError | undefined;
  /** The flows that are reported: the troubled ones first, the worst of those first, then in the capture's order. */
  readonly order: Uint32Array;
  readonly troubledCount: number;

  constructor(tracker: FlowTracker, totals: Totals, connects: ConnectSummary, damage?: RdmamonError) {
    tracker.finish();
    const diagnosis = this.diagnosis = new Diagnosis(tracker);
    this.clock = new CaptureClock(tracker.packet);
    this.totals = totals;
    this.connects = connects;
    this.damage = damage;
    const { rows, counts } = tracker.flows;
    const reported = Uint32Array.from({ length: rows.count }, (_, i) => i + 1)
      .filter((flow) => diagnosis.isReported(flow));
    const troubled = reported.filter((flow) => diagnosis.rankOf(flow) < PROBLEMS.length);
    troubled.sort((a, b) =>
      diagnosis.rankOf(a) - diagnosis.rankOf(b) || counts.retransmitted[b] - counts.retransmitted[a] || a - b
    );
    this.troubledCount = troubled.length;
    this.order = new Uint32Array(reported.length);
    this.order.set(troubled);
    this.order.set(reported.filter((flow) => diagnosis.rankOf(flow) === PROBLEMS.length), troubled.length);
  }

  describe(flow: number): Flow {
    return describeFlow(this.diagnosis, this.clock, flow);
  }
}

/** Reads a capture. If it is damaged, the analysis covers what came before, and has `damage`. */
export async function readFlows(input: CaptureInput, options: ReadOptions = {}): Promise<FlowAnalysis> {
  const { since, until, observer, shouldStop } = options;
  // GET, which every netlink session starts with, is asked for only to notice that there is such a session.
  const decoder = new CaptureDecoder(Format.Index, IndexFlag.WithoutTables | (shouldStop ? IndexFlag.WithNotes : 0), {
    commands: shouldStop ? ["CM", "GET"] : ["CM"],
    packets: { mode: PacketMode.Record },
    since,
    until,
  });
  const tracker = new FlowTracker(observer);
  const connects = new ConnectTracker();
  const progress: ReadProgress = { hasTraffic: false, hasHost: false };
  let damage: RdmamonError | undefined;
  try {
    for await (const batch of readCapture(input, decoder, () => decoder.records<Uint8Array | Message | NoteRecord>())) {
      for (const record of batch) {
        if (record instanceof Uint8Array) {
          tracker.addRecords(record);
        } else if (record.protocol === "mad") {
          connects.add(record);
          tracker.addConnect(record);
        } else {
          progress.hasHost = true;
        }
      }
      progress.hasTraffic = tracker.packets > 0 || !tracker.pauses.isEmpty;
      if (shouldStop?.(progress)) break;
    }
  } catch (error) {
    if (!hasCode(error, "truncated", "damaged", "too_large")) throw error;
    damage = error;
  }
  const totals = decoder.totals();
  if (damage && totals.packets === 0) throw damage;
  return new FlowAnalysis(tracker, totals, connects.summary(), damage);
}
