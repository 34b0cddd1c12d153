// The worker behind Overview, Counters and Resources. It reads a capture as `--from` does.
import type { Chunks } from "../../../capture/chunks.ts";
import { summarize } from "../../../capture/summary.ts";
import { RdmamonError } from "../../../base/errors.ts";
import { checkHealth } from "../../../analysis/health/check.ts";
import { sampleSteps } from "../../../analysis/sampling/steps.ts";
import { asPart, EntryReader } from "../../../sources/replay/entry-reader.ts";
import { openCapture } from "../../../sources/replay/replay.ts";
import { printable } from "../../../base/text/escape.ts";
import type { PortLog } from "../counters/port-log.ts";
import {
  type ChartContents,
  type CounterCharts,
  counterCharts,
  type CounterItem,
  counterTable,
  saturationMarks,
} from "../counters/report.ts";
import type { ResourceTableName } from "../resources/kinds.ts";
import { type DumpSummary, type ResourceDetail, ResourceSnapshot } from "../resources/snapshot.ts";
import { readDumps } from "../resources/reader.ts";
import type { SingleGet } from "../resources/single-gets.ts";
import { explain } from "../rpc.ts";
import type { Arrangement, ExportFormat, TableRow, TableState } from "../table.ts";
import type { Range } from "../widgets/time-chart.ts";
import type { TableModel } from "../worker/table-model.ts";
import { readBlob, throttled } from "../worker/turns.ts";
import type { History, Timeline } from "../model/history.ts";
import { HistoryBuilder } from "./builder.ts";

export class HistoryService {
  readonly #notify: (progress: number) => void;
  /** They stay closed from one moment to the next, so that their counts can be watched. */
  readonly #closedGroups = new Map<string, boolean>();
  #file = new Blob();
  #job = new AbortController();
  #ports: ReadonlyMap<number, PortLog> = new Map();
  #counters: TableModel<CounterItem> | undefined;
  #moment: ResourceSnapshot | undefined;

  constructor(notify: (progress: number) => void) {
    this.#notify = throttled(notify);
  }

  /** Undefined if it was cancelled. Three passes, so that each part is exactly what its command would print. */
  read(file: Blob): Promise<History | undefined> {
    this.#file = file;
    return this.#run(3, async (nextPass) => {
      const { summary } = await summarize(nextPass());
      const timeline = await this.#buildTimeline(nextPass());
      const health = await checkHealth(await openCapture(nextPass(), { position: "start" })).catch(explain);
      return { ...timeline, summary, health };
    });
  }

  /** Stops the replay that is running. */
  cancel(): void {
    this.#job.abort();
  }

  counterCharts(portId: number | undefined, whole: Range): CounterCharts {
    return counterCharts(this.#chosenPorts(portId), whole);
  }

  arrangeCounters(portId: number | undefined, range: Range, withIdle: boolean, how: Arrangement): TableState {
    this.#counters = counterTable(this.#chosenPorts(portId), range, withIdle);
    return this.#counters.arrange(how);
  }

  counterRows(start: number, count: number): TableRow[] {
    return this.#counters?.rows(start, count) ?? [];
  }

  counterChart(row: number): ChartContents & { isGauge: boolean; unit: string } {
    const item = this.#counters!.items[row], { port, log } = item;
    const series = [log.series(printable(`${port.label} ${log.facts.name}`))];
    return { series, note: "", saturations: saturationMarks(item), isGauge: log.isGauge, unit: log.facts.unit };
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

  async #buildTimeline(input: Chunks): Promise<Timeline> {
    const start = new EntryReader([asPart(readBlob(this.#file))]);
    await start.peek();
    await start.close();
    const source = await openCapture(input, { position: "start" });
    const builder = new HistoryBuilder(source, start.first ?? source.now());
    await source.watchEvents();
    for await (const _ of sampleSteps(source, { interval: 0 })) await builder.sample();
    this.#ports = builder.ports;
    return builder.finish();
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
