import { checkHealth } from "../../src/analysis/health/check.ts";
import { parseExpectedPorts, parseExpectedRate } from "../../src/analysis/health/expectations.ts";
import { formatReport, reportToJson } from "../../src/ui/health/report-text.ts";
import { formatThresholds, parseThresholds } from "../../src/analysis/health/threshold-file.ts";
import { DEFAULT_THRESHOLDS } from "../../src/analysis/health/rules.ts";
import type { Threshold } from "../../src/analysis/health/thresholds.ts";
import { parseDuration } from "../../src/base/time.ts";
import { type Invocation, usageError } from "../command.ts";
import type { Io } from "../io.ts";
import { withSource } from "../source.ts";
import { readTextInput } from "../text-input.ts";
import { printVerdict } from "../verdict.ts";
import { chosenDevices, refuseArguments } from "../watching.ts";

const LARGEST_FILE = 1 << 20;

async function readThresholds(io: Io, path: string): Promise<Threshold[]> {
  const tooLarge = `${path} is over 1 MiB, too large for thresholds. Check the path.`;
  return parseThresholds(await readTextInput(io, path, LARGEST_FILE, tooLarge), path === "-" ? "standard input" : path);
}

export async function run(invocation: Invocation): Promise<number> {
  const { io, options } = invocation, path = options.value("thresholds");
  refuseArguments("check", invocation);
  if (path === "-" && options.value("from") === "-") {
    throw usageError("--thresholds and --from cannot both be standard input. Name a file for one.");
  }
  const thresholds = path === undefined ? DEFAULT_THRESHOLDS : await readThresholds(io, path);
  if (options.has("print-thresholds")) {
    io.stdout.write(formatThresholds(thresholds));
    return 0;
  }
  const window = options.value("window"), rate = options.value("expect-rate");
  const settings = {
    thresholds,
    seconds: window === undefined ? undefined : parseDuration(window, "--window"),
    expectPorts: options.has("expect-ports") ? parseExpectedPorts(options.list("expect-ports")) : undefined,
    expectRate: rate === undefined ? undefined : parseExpectedRate(rate),
  };
  return await withSource(invocation, "start", async (source) => {
    const wants = await chosenDevices(source, options);
    const report = await checkHealth(source, { ...settings, wants, signal: io.interruption() });
    const indent = options.has("pretty") ? 2 : 0;
    return printVerdict(io, report.status, options.has("json") ? reportToJson(report, indent) : formatReport(report));
  });
}
