import { checkHealth } from "../../src/analysis/health/check.ts";
import type { HealthReport } from "../../src/analysis/health/report.ts";
import { formatThresholds } from "../../src/analysis/health/threshold-file.ts";
import type { HostCheck } from "../../src/analysis/health/wire-captures.ts";
import { parseDuration } from "../../src/base/time.ts";
import type { Chunks } from "../../src/capture/chunks.ts";
import type { Source } from "../../src/sources/source.ts";
import { formatReport, reportToJson } from "../../src/ui/health/report-text.ts";
import { type Invocation, usageError } from "../command.ts";
import { readHealthSettings } from "../health-settings.ts";
import { withSource } from "../source.ts";
import { printVerdict } from "../verdict.ts";
import { chosenDevices, refuseArguments } from "../watching.ts";

/** It is read to its end before anything is written, so that --write can replace it. */
async function openBaseline({ io, options }: Invocation): Promise<Source | undefined> {
  if (!options.has("baseline")) return undefined;
  const { openReplay } = await import("../replay.ts");
  const baseline = await openReplay(io, options.values("baseline"), { position: "end", host: options.value("host") });
  if (!baseline.damage) return baseline;
  await baseline.close();
  throw baseline.damage;
}

function fromStream(invocation: Invocation, stream: Chunks): Invocation {
  return {
    ...invocation,
    io: { ...invocation.io, stdin: () => stream },
    options: invocation.options.with("from", "-"),
  };
}

export async function run(invocation: Invocation): Promise<number> {
  const { io, options } = invocation;
  refuseArguments("check", invocation);
  const [first, second] = ["thresholds", "baseline", "from"].filter((name) => options.values(name).includes("-"));
  if (second) throw usageError(`--${first} and --${second} cannot both be standard input. Name a file for one.`);
  const health = await readHealthSettings(invocation);
  if (options.has("print-thresholds")) {
    io.stdout.write(formatThresholds(health.thresholds));
    return 0;
  }
  const window = options.value("window");
  const settings = {
    ...health,
    seconds: window === undefined ? undefined : parseDuration(window, "--window"),
    baseline: await openBaseline(invocation),
  };
  const print = (report: HealthReport): number => {
    const indent = options.has("pretty") ? 2 : 0;
    return printVerdict(io, report.status, options.has("json") ? reportToJson(report, indent) : formatReport(report));
  };
  const checkHost: HostCheck<number> = (complete, stream) =>
    withSource(stream ? fromStream(invocation, stream) : invocation, "start", async (source) => {
      const wants = await chosenDevices(source, options);
      const report = await checkHealth(source, { ...settings, wants, signal: io.interruption() });
      return print(complete(report, source.damage));
    });
  try {
    if (!options.has("from")) return await checkHost((report) => report);
    const { readWireCaptures } = await import("../wire-captures.ts");
    const wire = await readWireCaptures(invocation, settings);
    const code = await wire.judge(checkHost, print);
    if (wire.damage) throw wire.damage;
    return code;
  } finally {
    await settings.baseline?.close();
  }
}
