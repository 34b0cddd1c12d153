// The verdict of `rdmamon check`, for programs.
import { requireDevices } from "../../analysis/counters/select.ts";
import { checkHealth } from "../../analysis/health/check.ts";
import type { HealthReport } from "../../analysis/health/report.ts";
import { parseThresholds } from "../../analysis/health/threshold-file.ts";
import { type HostCheck, WireCaptures } from "../../analysis/health/wire-captures.ts";
import type { CaptureInput } from "../../capture/chunks.ts";
import { isHostInput } from "../../sources/host-input.ts";
import { asPart } from "../../sources/replay/entry-reader.ts";
import { openCapture, type Replay } from "../../sources/replay/replay.ts";
import { type Caveats, type HealthInput, withInput } from "./input.ts";
import { CHECK_OPTIONS, type CheckOptions, validateOptions } from "./options.ts";

export interface CheckResult extends HealthReport, Caveats {}

const HOST_OPTIONS = ["expectPorts", "expectRate", "baseline", "host"] as const;
const BYTES_PER_GIGABIT = 1e9 / 8;

async function openBaseline(input: CaptureInput, host: string | undefined): Promise<Replay> {
  const baseline = await openCapture(input, { host, checksWholeFile: true });
  if (!baseline.damage) return baseline;
  await baseline.close();
  throw baseline.damage;
}

/**
 * Judges a host, or a capture of the wire, as `rdmamon check` does. This host is watched for 5 seconds unless `seconds` says otherwise.
 *
 * @example
 * ```ts
 * const { status, findings } = await check(file, { expectPorts: 8, expectRate: 400 });
 * for (const { severity, summary, advice } of findings) console.log(severity, summary, advice);
 * ```
 */
export async function check(input: HealthInput, options: CheckOptions = {}): Promise<CheckResult> {
  validateOptions(options, CHECK_OPTIONS);
  const { devices = [], exclude = [], seconds, signal, expectPorts, expectRate } = options;
  const settings = {
    seconds,
    signal,
    expectPorts,
    expectRate: expectRate === undefined ? undefined : expectRate * BYTES_PER_GIGABIT,
    thresholds: options.thresholds === undefined ? undefined : parseThresholds(options.thresholds, "thresholds"),
    baseline: options.baseline && await openBaseline(options.baseline, options.host),
  };
  const checkHost: HostCheck<CheckResult> = (complete, stream) =>
    withInput(stream ?? input, options, "start", async (source) => {
      const wants = await requireDevices(source, devices, exclude);
      return complete(await checkHealth(source, { ...settings, wants }), source.damage);
    });
  const judge = async (): Promise<CheckResult> => {
    if (isHostInput(input)) return await checkHost((report) => report);
    const needsHost = devices.length > 0 || HOST_OPTIONS.some((name) => options[name] !== undefined);
    const wire = await WireCaptures.read([asPart(input)], { ...options, thresholds: settings.thresholds, needsHost });
    return await wire.judge(checkHost, (report) => ({ ...report, remarks: [], damage: wire.damage }));
  };
  return await judge().finally(() => settings.baseline?.close());
}
