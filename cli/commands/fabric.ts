import type { SavedSweeps } from "../../src/analysis/fabric/capture.ts";
import { type Judgement, judgeSweep } from "../../src/analysis/fabric/judge.ts";
import { FabricReporter } from "../../src/analysis/fabric/report.ts";
import { SWEEP_LIMITS } from "../../src/analysis/fabric/sweep.ts";
import { watchFabric } from "../../src/analysis/fabric/watch.ts";
import { parseLocalPort } from "../../src/analysis/perf/target.ts";
import { withDamage } from "../../src/analysis/verdict/damage.ts";
import { EXIT_CODES } from "../../src/analysis/verdict/verdict.ts";
import { parseDuration } from "../../src/base/time.ts";
import { fabricJson } from "../../src/ui/fabric/json.ts";
import { formatFabricVerdict } from "../../src/ui/fabric/verdict.ts";
import { type Invocation, type Options, usageError } from "../command.ts";
import { remark } from "../io.ts";
import { portOpener, readNodeNames, requestLimits, savedSweeps, sweepTimes } from "../mads.ts";
import { withSource } from "../source.ts";
import { readThresholds } from "../thresholds.ts";
import { printVerdict } from "../verdict.ts";
import { withSweepProgress } from "./fabric-progress.ts";

const CLASHES: readonly (readonly [string, string])[] = [
  ["links", "nodes"],
  ["csv", "json"],
  ["from", "write"],
];

function checkUsage({ options, args, rest = [] }: Invocation): void {
  const words = [...args, ...rest];
  if (words.length > 1) throw usageError(`\`fabric\` takes one DEV/PORT, and does not expect "${words[1]}".`);
  if (words.length > 0 && options.has("from")) throw usageError("DEV/PORT is for this host, and --from for a capture.");
  const clash = CLASHES.find((names) => names.every((name) => options.has(name)));
  if (clash) throw usageError(`--${clash[0]} does not go with --${clash[1]}. Leave out one of them.`);
  const readers = ["from", "baseline", "node-name-map", "thresholds"].filter((name) =>
    options.values(name).includes("-")
  );
  if (readers.length > 1) throw usageError(`--${readers[0]} and --${readers[1]} cannot both be standard input.`);
  if (
    options.has("write") && options.values("baseline").includes(options.value("write")!) && !options.has("overwrite")
  ) {
    throw usageError("--write names the baseline. Add --overwrite to replace it with this sweep.");
  }
}

function windowOf(options: Options): number | undefined {
  const text = options.value("window");
  const seconds = text === undefined ? undefined : parseDuration(text, "--window");
  if (seconds === 0) throw usageError("--window must be more than zero. Leave it out for a single sweep.");
  return seconds;
}

async function print({ io, options }: Invocation, judgement: Judgement): Promise<number> {
  const { status } = judgement;
  if (options.has("json")) {
    const pieces = fabricJson(new FabricReporter(judgement), options.has("pretty") ? 2 : 0);
    for (const piece of pieces) printVerdict(io, status, piece);
    return EXIT_CODES[status];
  }
  const isList = ["links", "nodes", "csv"].some((name) => options.has(name));
  if (!isList) return printVerdict(io, status, formatFabricVerdict(judgement));
  const { formatLinks, formatNodes, linksCsv, nodesCsv } = await import("../../src/ui/fabric/lists.ts");
  const reporter = new FabricReporter(judgement);
  if (options.has("nodes")) io.stdout.write((options.has("csv") ? nodesCsv : formatNodes)(reporter.nodes()));
  else io.stdout.write((options.has("csv") ? linksCsv : formatLinks)(reporter.links()));
  if (judgement.findings.some(({ kind }) => kind === "no_answer" || kind === "unmeasured")) {
    remark(
      io,
      "Some of the fabric could not be read, so this list is incomplete. `rdmamon fabric` says what is missing.",
    );
  }
  return 0;
}

export async function run(invocation: Invocation): Promise<number> {
  const { io, options, args, rest = [] } = invocation;
  checkUsage(invocation);
  const [word] = [...args, ...rest];
  const local = word === undefined ? {} : parseLocalPort(word);
  const limits = requestLimits(options, SWEEP_LIMITS);
  const window = windowOf(options);
  const names = await readNodeNames(io, options);
  const thresholds = await readThresholds(invocation);
  const baseline = options.has("baseline") ? await savedSweeps(io, options.values("baseline")) : undefined;
  if (baseline?.damage) throw baseline.damage;

  async function report({ first, last, damage }: SavedSweeps): Promise<number> {
    const judgement = judgeSweep(last, { first, baseline: baseline?.last, names, thresholds, wantsWindow: !!window });
    const code = await print(invocation, withDamage(judgement, damage));
    if (damage) throw damage;
    return code;
  }

  if (options.has("from")) {
    return report(
      await savedSweeps(io, options.values("from"), { ...sweepTimes(options), window }, options.value("host")),
    );
  }
  return withSource(invocation, "end", async (source, writer) => {
    const port = portOpener(source, writer)(local.device, local.number);
    return report(
      await withSweepProgress(io, (onProgress) => watchFabric(source, port, { ...limits, window, onProgress })),
    );
  });
}
