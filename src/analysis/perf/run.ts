// One run of `perf`: a reading, a reading and a reset, or growth at intervals.
import { hasCode, RdmamonError } from "../../base/errors.ts";
import { plural } from "../../base/text/plural.ts";
import type { Source } from "../../sources/source.ts";
import type { Sweep } from "../fabric/model.ts";
import type { Growth } from "../sampling/growth.ts";
import { GrowthTracker } from "../sampling/growth-tracker.ts";
import { sampleSteps } from "../sampling/steps.ts";
import { readCaptured } from "./captured.ts";
import { findNodePorts } from "./find-node.ts";
import { LivePerfReader, type ReaderSettings } from "./live-reader.ts";
import { hasDevice } from "./local-counters.ts";
import type { PerfReading } from "./reading.ts";
import type { Target } from "./target.ts";

/** By the counter's name, for those that were read before. */
export type PerfGrowth = Map<string, Growth>;

export interface PerfJob extends Omit<ReaderSettings, "fallsBackToSysfs"> {
  target: Target;
  /** The counters to show, and to clear. */
  counters: readonly string[];
  resets: boolean;
  /** Report growth every `interval` seconds, `count` times. */
  schedule?: { interval: number; count: number };
  /** For a capture: its sweep, which gives nodes their names. Absent on a live host. */
  savedSweep?(): Promise<Sweep>;
  /** Whether libibumad has a port of this device, or of any. */
  hasMadDevice(device?: string): boolean;
  report(reading: PerfReading, growth?: PerfGrowth): void;
}

type Read = () => Promise<PerfReading[]>;

/** Follows each port's counters from reading to reading. */
export class PerfGrowthTracker {
  readonly #trackers: Map<string, GrowthTracker> = new Map();

  update({ address, port, counters }: PerfReading): PerfGrowth {
    const key = `${address} ${port}`;
    const tracker = this.#trackers.get(key) ?? new GrowthTracker();
    this.#trackers.set(key, tracker);
    const changes = tracker.update([...counters.values()]);
    const growth = [...counters.keys()].map((name, i) => [name, changes[i].last] as const);
    return new Map(growth.filter(([, { status }]) => status !== "unknown"));
  }
}

function only<Value>(map: Map<string, Value>, names: readonly string[]): Map<string, Value> {
  return new Map([...map].filter(([name]) => names.includes(name)));
}

function report(job: PerfJob, whole: PerfReading, growth?: PerfGrowth): PerfReading {
  const reading = { ...whole, counters: only(whole.counters, job.counters) };
  if (reading.counters.size === 0) job.remark(`${whole.address} shows none of those counters. Some need --details.`);
  job.report(reading, growth && only(growth, job.counters));
  return reading;
}

/** Reports each port that was read again. Returns false if a sample had no answer, and so was skipped. */
async function watch(source: Source, job: PerfJob, read: Read): Promise<boolean> {
  const { interval, count } = job.schedule!;
  const tracker = new PerfGrowthTracker();
  let intervals = 0;
  let isComplete = true;
  for await (const { index } of sampleSteps(source, { interval, signal: job.signal })) {
    let readings: PerfReading[] = [];
    try {
      readings = await read();
    } catch (error) {
      // A capture may reach the port's first reply only later.
      if (job.signal?.aborted || hasCode(error, "not_recorded")) continue;
      if (index === 0 || !hasCode(error, "timeout", "kernel", "unavailable")) throw error;
      job.remark(error.message);
      isComplete = false;
      intervals++;
    }
    const changes = readings.map((reading) => ({ reading, growth: tracker.update(reading) }));
    const readAgain = changes.filter(({ growth }) => growth.size > 0);
    for (const { reading, growth } of readAgain) report(job, reading, growth);
    if (readAgain.length > 0) intervals++;
    if (intervals >= count) break;
  }
  if (intervals > 0 || !source.ends) return isComplete;
  throw new RdmamonError(
    "invalid",
    "The capture has no two readings of one counter, so it gives no rate. Leave out --interval.",
  );
}

async function show(source: Source, job: PerfJob, read: Read): Promise<boolean> {
  if (job.schedule) return watch(source, job, read);
  for (const reading of await read()) report(job, reading);
  return true;
}

async function showCaptured(source: Source, job: PerfJob, savedSweep: () => Promise<Sweep>): Promise<boolean> {
  let { target } = job;
  let sweep: Sweep | undefined;
  if (target.otherwise && !await hasDevice(source, target.local.device!)) {
    // Without a sweep the word can only be a device, and the error for a missing device follows.
    sweep = await savedSweep().catch((error) => hasCode(error, "not_recorded") ? undefined : Promise.reject(error));
    if (sweep) target = target.otherwise;
  }
  const { node, ports } = target;
  const nodePorts = node === undefined ? undefined : findNodePorts(sweep ?? await savedSweep(), job.names, node, ports);
  return show(source, job, () => readCaptured(source, target, job.basic, nodePorts));
}

/** A local device comes before a node of the same name. */
async function liveTarget(source: Source, { target, hasMadDevice }: PerfJob): Promise<Target> {
  const { otherwise, local: { device } } = target;
  if (!otherwise || await hasDevice(source, device!) || hasMadDevice(device)) return target;
  return hasMadDevice() ? otherwise : target;
}

async function showLive(source: Source, job: PerfJob): Promise<boolean> {
  const reader = new LivePerfReader(source, await liveTarget(source, job), { ...job, fallsBackToSysfs: !job.resets });
  try {
    if (!job.resets) return await show(source, job, () => reader.read());
    for (const reading of await reader.read()) {
      const shown = [...report(job, reading).counters.keys()];
      await reader.reset(reading, shown);
      job.remark(`Reset ${plural(shown.length, "counter")} of ${reading.address} port ${reading.port}.`);
    }
    return true;
  } finally {
    reader.close();
  }
}

/** Returns false if a sample had no answer. */
export function runPerf(source: Source, job: PerfJob): Promise<boolean> {
  return job.savedSweep ? showCaptured(source, job, job.savedSweep) : showLive(source, job);
}
