// The worker behind Overview, Counters and Resources. It reads a capture as `--from` does.
import type { Chunks } from "../../../capture/chunks.ts";
import { summarize } from "../../../capture/summary.ts";
import { RdmamonError } from "../../../base/errors.ts";
import { checkCapture } from "../../../analysis/health/wire-captures.ts";
import { withDamage } from "../../../analysis/verdict/damage.ts";
import type { Unit } from "../../../analysis/counters/types.ts";
import { sampleSteps } from "../../../analysis/sampling/steps.ts";
import { asPart, EntryReader } from "../../../sources/replay/entry-reader.ts";
import { openCapture } from "../../../sources/replay/replay.ts";
import { printable } from "../../../base/text/escape.ts";
import type { PortLog } from "../counters/port-log.ts";
import {
  type ChartContents,
  type CounterCharts,
  counterCharts,
  type CounterChoice,
  type CounterItem,
  counterTable,
  isCounter,
  saturationMarks,
} from "../counters/report.ts";
import type { ResourceTableName } from "../resources/kinds.ts";
import { type DumpSummary, type ResourceDetail, ResourceSnapshot } from "../resources/snapshot.ts";
import { readDumps } from "../resources/reader.ts";
import type { SingleGet } from "../resources/single-gets.ts";
import { explain } from "../rpc.ts";
import type { Arrangement, ExportFormat, TableRow, TableState } from "../table.ts";
import type { TableModel } from "../worker/table-model.ts";
import { readBlob, throttled } from "../worker/turns.ts";
import type { CounterKey, History } from "../model/history.ts";
import { sampledRange } from "../model/moments.ts";
import { HistoryBuilder } from "./builder.ts";
import { EvidenceFinder } from "./evidence.ts";

export class HistoryService {
  readonly #notify: (progress: number) => void;
  /** They stay closed from one moment to the next, so that their counts can be watched. */
  readonly #closedGroups = new Map<string, boolean>();
  #file = new Blob();
  #job = new AbortController();
  #ports: ReadonlyMap<number, PortLog> = new Map();
  #moments: Float64Array = new Float64Array();
  #counters: TableModel<CounterItem> | undefined;
  #moment: ResourceSnapshot | undefined;

  constructor(notify: (progress: number) => void) {
    this.#notify = throttled(notify);
  }

  /** Undefined if it was cancelled. Up to four passes, so that each part is exactly what its command would print. */
  read(file: Blob, damage?: string): Promise<History | undefined> {
    this.#file = file;
    return this.#run(4, async (nextPass) => {
      const { summary } = await summarize(nextPass());
      const judged = new Set<number>();
      const health = await checkCapture(nextPass, { onSample: ({ clock }) => judged.add(clock) })
        .then((report) => damage ? withDamage(report, new RdmamonError("damaged", damage)) : report, explain);
      const builder = await this.#replay(nextPass(), judged);
      const timeline = await builder.finish();
      this.#ports = builder.ports;
      this.#moments = timeline.moments;
      const finder = new EvidenceFinder(timeline, builder.ports, builder.judgedSamples);
      const evidence = typeof health === "string" ? [] : health.findings.map((finding) => finder.find(finding));
      return { ...timeline, summary, health, evidence };
    });
  }

  /** Stops the replay that is running. */
  cancel(): void {
    this.#job.abort();
  }

  counterCharts(portId: number | undefined): CounterCharts {
    return counterCharts(this.#chosenPorts(portId));
  }

  /** `selected` is the position of the selected counter, or -1. */
  arrangeCounters(choice: CounterChoice, how: Arrangement): TableState & { selected: number } {
    const range = sampledRange(this.#moments, choice.range);
    const table = this.#counters = counterTable(this.#chosenPorts(choice.portId), { ...choice, range });
    const state = table.arrange(how), row = table.items.findIndex((item) => isCounter(item, choice.selected));
    return { ...state, selected: row < 0 ? -1 : table.rows(0, state.count).findIndex(({ id }) => id === row) };
  }

  counterRows(start: number, count: number): TableRow[] {
    return this.#counters?.rows(start, count) ?? [];
  }

  counterChart(row: number): ChartContents & { key: CounterKey; unit: Unit } {
    const item = this.#counters!.items[row], { port, id, log } = item;
    const series = [log.series(printable(`${port.label} ${log.facts.name}`))];
    return {
      series,
      note: "",
      saturations: saturationMarks(item),
      key: { portId: port.port.id, id },
      unit: log.facts.unit,
    };
  }

  exportCounters(format: ExportFormat): Promise<Blob> {
    return this.#counters!.export(format);
  }

  /** Undefined if it was cancelled, or another moment was asked for meanwhile. */
  async goTo(
    at: string | undefined,
    singleGets: SingleGet[],
  ): Promise<Record<ResourceTableName, DumpSummary> | undefined> {
    const moment = await this.#run(1, async (nextPass) => {
      const source = await openCapture(nextPass(), { at });
      return new ResourceSnapshot(source, await readDumps(source, singleGets), this.#closedGroups);
    });
    this.#moment = moment ?? this.#moment;
    return moment?.summary();
  }

  arrangeResources(kind: ResourceTableName, how: Arrangement): TableState {
    return this.#moment!.table(kind).arrange(how);
  }

  toggleResources(kind: ResourceTableName, group?: number): TableState {
    return this.#moment!.table(kind).toggle(group);
  }

  resourceRows(kind: ResourceTableName, start: number, count: number): TableRow[] {
    return this.#moment!.table(kind).rows(start, count);
  }

  resourceDetail(kind: ResourceTableName, row: number): Promise<ResourceDetail | undefined> {
    return this.#moment!.detail(kind, row);
  }

  exportResources(kind: ResourceTableName, format: ExportFormat): Promise<Blob> {
    return this.#moment?.table(kind).export(format) ??
      Promise.reject(new RdmamonError("invalid", "There is no table to export yet."));
  }

  #chosenPorts(id: number | undefined): PortLog[] {
    return [...this.#ports.values()].filter(({ port }) => id === undefined || port.id === id);
  }

  async #replay(input: Chunks, judged: ReadonlySet<number>): Promise<HistoryBuilder> {
    const start = new EntryReader([asPart(readBlob(this.#file))]);
    await start.peek();
    await start.close();
    const source = await openCapture(input, { position: "start" });
    const builder = new HistoryBuilder(source, start.first ?? source.now(), judged);
    await source.watchEvents();
    for await (const _ of sampleSteps(source, { interval: 0 })) await builder.sample();
    return builder;
  }

  /** Cancels the job before it. `nextPass` gives the file from its start. */
  async #run<Result>(passes: number, job: (nextPass: () => Chunks) => Promise<Result>): Promise<Result | undefined> {
    this.#job.abort();
    const { signal } = this.#job = new AbortController();
    let passesBegun = 0;
    const nextPass = (): Chunks => {
      const done = passesBegun++;
      return readBlob(this.#file, (share) => {
        signal.throwIfAborted();
        this.#notify((done + share) / passes);
      });
    };
    try {
      const result = await job(nextPass);
      return signal.aborted ? undefined : result;
    } catch (error) {
      if (!signal.aborted) throw error;
    }
  }
}
