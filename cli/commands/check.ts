import { checkHealth } from "../../src/analysis/health/check.ts";
import { parseExpectedPorts, parseExpectedRate } from "../../src/analysis/health/expectations.ts";
import { DEFAULT_THRESHOLDS } from "../../src/analysis/health/rules.ts";
import { formatThresholds, parseThresholds } from "../../src/analysis/health/threshold-file.ts";
import type { Threshold } from "../../src/analysis/health/thresholds.ts";
import { parseDuration } from "../../src/base/time.ts";
import type { Source } from "../../src/sources/source.ts";
import { formatReport, reportToJson } from "../../src/ui/health/report-text.ts";
import { type Invocation, usageError } from "../command.ts";
import { withSource } from "../source.ts";
import { readTextInput } from "../text-input.ts";
import { printVerdict } from "../verdict.ts";
import { chosenDevices, refuseArguments } from "../watching.ts";

const MAX_THRESHOLDS_BYTES = 1 << 20;

async function readThresholds({ io, options }: Invocation): Promise<readonly Threshold[]> {
  const path = options.value("thresholds");
  if (path === undefined) return DEFAULT_THRESHOLDS;
  const tooLarge = `${path} is over 1 MiB, too large for thresholds. Check the path.`;
  const text = await readTextInput(io, path, MAX_THRESHOLDS_BYTES, tooLarge);
  return parseThresholds(text, path === "-" ? "standard input" : path);
}

/** It is read to its end before anything is written, so that --write can replace it. */
async function openBaseline({ io, options }: Invocation): Promise<Source | undefined> {
  if (!options.has("baseline")) return undefined;
  const { openReplay } = await import("../replay.ts");
  const baseline = await openReplay(io, options.values("baseline"), { position: "end", host: options.value("host") });
  if (!baseline.damage) return baseline;
  await baseline.close();
  throw baseline.damage;
}

export async function run(invocation: Invocation): Promise<number> {
  const { io, options } = invocation;
  refuseArguments("check", invocation);
  const [first, second] = ["thresholds", "baseline", "from"].filter((name) => options.values(name).includes("-"));
  if (second) throw usageError(`--${first} and --${second} cannot both be standard input. Name a file for one.`);
  const thresholds = await readThresholds(invocation);
  if (options.has("print-thresholds")) {
    io.stdout.write(formatThresholds(thresholds));
    return 0;
  }
  const window = options.value("window");
  const rate = options.value("expect-rate");
  const settings = {
    thresholds,
    seconds: window === undefined ? undefined : parseDuration(window, "--window"),
    expectPorts: options.has("expect-ports") ? parseExpectedPorts(options.list("expect-ports")) : undefined,
    expectRate: rate === undefined ? undefined : parseExpectedRate(rate),
    baseline: await openBaseline(invocation),
  };
  return await withSource(invocation, "start", async (source) => {
    const wants = await chosenDevices(source, options);
    const report = await checkHealth(source, { ...settings, wants, signal: io.interruption() });
    const indent = options.has("pretty") ? 2 : 0;
    return printVerdict(io, report.status, options.has("json") ? reportToJson(report, indent) : formatReport(report));
  }).finally(() => settings.baseline?.close());
}
