// What `rdmamon counters`, `info` and `ps` show, for programs.
import { measureWindow } from "../../analysis/counters/measure.ts";
import { requireDevices } from "../../analysis/counters/select.ts";
import { type DeviceInfo, readWantedDevices } from "../../analysis/info/read.ts";
import type { ListedUsage } from "../../analysis/processes/listing.ts";
import { listOwners } from "../../analysis/processes/measure.ts";
import { DEFAULT_INTERVAL_SECONDS } from "../../analysis/sampling/steps.ts";
import { type CountersData, reportAsObject } from "../counters/data.ts";
import { type Caveats, type HealthInput, withInput } from "./input.ts";
import { READ_OPTIONS, type ReadOptions, validateOptions, WINDOW_OPTIONS, type WindowOptions } from "./options.ts";

export interface CountersResult extends Omit<CountersData, "time">, Caveats {
  /** Milliseconds since 1970. */
  time: number;
}

export interface InfoResult extends Caveats {
  devices: DeviceInfo[];
}

export interface OwnersResult extends Caveats {
  /** Milliseconds since 1970. */
  time: number;
  owners: ListedUsage[];
}

/**
 * Every counter with its meaning, and its growth over the window, as `rdmamon counters --explain` gives them.
 * Of this host it gives only the totals unless `seconds` is set.
 *
 * @example
 * ```ts
 * const { ports } = await readCounters(file);
 * for (const { name, growth, meaning } of ports[0].counters) if (growth) console.log(name, growth, meaning);
 * ```
 */
export async function readCounters(input: HealthInput, options: WindowOptions = {}): Promise<CountersResult> {
  validateOptions(options, WINDOW_OPTIONS);
  const { devices = [], exclude = [], seconds, signal } = options;
  return await withInput(input, options, "start", async (source) => {
    const wants = await requireDevices(source, devices, exclude);
    const schedule = { interval: DEFAULT_INTERVAL_SECONDS, duration: seconds, signal };
    const report = await measureWindow(source, { wants }, schedule);
    return { ...reportAsObject(report, true), time: report.time };
  });
}

/** Each device with its ports, as `rdmamon info` gives them. */
export async function readInfo(input: HealthInput, options: ReadOptions = {}): Promise<InfoResult> {
  validateOptions(options, READ_OPTIONS);
  const { devices = [], exclude = [] } = options;
  return await withInput(input, options, "end", async (source) => {
    return { devices: await readWantedDevices(source, await requireDevices(source, devices, exclude)) };
  });
}

/** Who holds which resources, as `rdmamon ps` gives them. With `seconds` or `since`, each owner also has its growth. */
export async function readOwners(input: HealthInput, options: WindowOptions = {}): Promise<OwnersResult> {
  validateOptions(options, WINDOW_OPTIONS);
  const { devices = [], exclude = [], seconds, since, signal } = options;
  const watches = seconds !== undefined || since !== undefined;
  const { problems, ...result } = await withInput(input, options, watches ? "start" : "end", async (source) => {
    const wants = await requireDevices(source, devices, exclude);
    const schedule = { interval: DEFAULT_INTERVAL_SECONDS, duration: watches ? seconds : 0, signal };
    const { time, owners, problems } = await listOwners(source, wants, schedule, false);
    return { time, owners, problems };
  });
  return { ...result, remarks: [...problems, ...result.remarks] };
}
