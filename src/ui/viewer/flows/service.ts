// The worker behind the Flows view. It keeps no packet: a flow's chart and a packet's bytes are read anew.
import { type FlowAnalysis, readFlows } from "../../../analysis/flows/analysis.ts";
import { describeConnect, describePause } from "../../../analysis/flows/findings.ts";
import { reportOf } from "../../../analysis/flows/report.ts";
import { StoryTeller } from "../../../analysis/flows/story.ts";
import type { Flow, FlowEvent } from "../../../analysis/flows/types.ts";
import { plural } from "../../../base/text/plural.ts";
import type { Chunks } from "../../../capture/chunks.ts";
import type { Arrangement, ExportFormat, TableRow, TableState } from "../table.ts";
import type { TableModel } from "../worker/table-model.ts";
import { readBlob } from "../worker/turns.ts";
import { findPacket, type PacketDetail } from "./packet.ts";
import { type Period, type Sequence, SequenceRecorder } from "./sequence.ts";
import { flowTable, MAX_LISTED_FLOWS } from "./table.ts";

const MAX_NOTES_OF_A_KIND = 3;

export interface FlowSummary {
  troubled: number;
  /** What concerns no single flow, in whole sentences. */
  notes: string[];
}

export interface FlowTrace extends Sequence {
  events: FlowEvent[];
}

function firstFew(lines: string[]): string[] {
  const rest = lines.length - MAX_NOTES_OF_A_KIND;
  return rest > 0 ? [...lines.slice(0, MAX_NOTES_OF_A_KIND), `And ${rest} more; \`rdmamon flows\` lists them.`] : lines;
}

export class FlowService {
  #file = new Blob();
  #order: FlowAnalysis["order"] = new Uint32Array(0);
  #table: TableModel<Flow> | undefined;
  /** The latest job of each kind. It ends the one before. */
  readonly #jobs = new Map<string, AbortController>();

  async read(file: Blob): Promise<FlowSummary> {
    this.#file = file;
    const analysis = await readFlows(readBlob(file));
    const { flow_count, troubled_count, suspect_paths, pauses, failed_connects, remarks } = reportOf(analysis);
    this.#order = analysis.order;
    this.#table = flowTable(analysis);
    const unlisted = `Only the first ${plural(MAX_LISTED_FLOWS, "flow")} are listed. \`rdmamon flows\` has them all.`;
    const notes = [
      ...suspect_paths.map(({ summary }) => summary),
      ...firstFew(pauses.map((pause) => `${describePause(pause)}.`)),
      ...firstFew(failed_connects.map((connect) => `A connect failed: ${describeConnect(connect)}.`)),
      ...remarks,
      ...flow_count > MAX_LISTED_FLOWS ? [unlisted] : [],
    ];
    return { troubled: troubled_count, notes };
  }

  arrange(how: Arrangement): TableState {
    return this.#table!.arrange(how);
  }

  rows(start: number, count: number): TableRow[] {
    return this.#table!.rows(start, count);
  }

  export(format: ExportFormat): Promise<Blob> {
    return this.#table!.export(format);
  }

  flow(row: number): Flow {
    return this.#table!.items[row];
  }

  /** The chart's points, within `period` if there is one, and the whole story. Undefined if another was asked for. */
  trace(row: number, period?: Period): Promise<FlowTrace | undefined> {
    const { destination_qp, source_qp } = this.flow(row), wanted = this.#order[row];
    const recorder = new SequenceRecorder(period), story = new StoryTeller(destination_qp ?? source_qp ?? 0);
    return this.#run("trace", async (read) => {
      const { clock } = await readFlows(read(), {
        observer: (flow, step, packet, amount, flows) => {
          if (flow !== wanted) return;
          recorder.observe(flows, flow, step, packet, amount);
          story.observe(flows, flow, step, packet, amount);
        },
      });
      return { points: recorder.points, isThinned: recorder.isThinned, events: story.eventsOf(wanted, clock) };
    });
  }

  /** Undefined if another was asked for. */
  packet(frame: number): Promise<PacketDetail | undefined> {
    return this.#run("packet", (read) => findPacket(read, frame));
  }

  async #run<Result>(kind: string, job: (read: () => Chunks) => Promise<Result>): Promise<Result | undefined> {
    this.#jobs.get(kind)?.abort();
    const { signal } = this.#jobs.set(kind, new AbortController()).get(kind)!;
    try {
      const result = await job(() => readBlob(this.#file, () => signal.throwIfAborted()));
      return signal.aborted ? undefined : result;
    } catch (error) {
      if (!signal.aborted) throw error;
    }
  }
}
