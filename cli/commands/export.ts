import { noSuchDevice, selectDevices } from "../../src/analysis/counters/select.ts";
import { Exporter, type Scrape } from "../../src/ui/prometheus/exporter.ts";
import { printable } from "../../src/base/text/escape.ts";
import { parseDuration } from "../../src/base/time.ts";
import { type Invocation, usageError } from "../command.ts";
import { readHealthSettings } from "../health-settings.ts";
import { type Io, remark } from "../io.ts";
import { withSource } from "../source.ts";

const MAX_PROCESSES: number = 1000;
const MAX_TIMEOUT_SECONDS: number = 3600;
const EVENT_SECONDS: number = 5;

/** Tells each problem when it starts, not at every scrape. */
function problemLog(io: Io): (scrape: Scrape) => Scrape {
  let told: string[] = [];
  return (scrape) => {
    const problems = scrape.failure ? [scrape.failure.message] : scrape.problems;
    const news = problems.filter((problem) => !told.includes(problem));
    told = problems;
    for (const problem of news) remark(io, printable(problem));
    return scrape;
  };
}

async function serve(io: Io, exporter: Exporter, listen: string | undefined, timeout: number): Promise<void> {
  const { serveMetrics } = await import("./export-server.ts");
  const log = problemLog(io);
  const timer = setInterval(() => exporter.countEvents(), EVENT_SECONDS * 1000);
  try {
    await serveMetrics(io, listen, async (allowed) => log(await exporter.scrape(Math.min(timeout, allowed))).text);
  } finally {
    clearInterval(timer);
  }
}

export async function run(invocation: Invocation): Promise<void> {
  const { io, options, args, rest = [] } = invocation;
  const once = options.has("once");
  if (args.length + rest.length > 0) throw usageError("`export` takes only options; choose devices with --device.");
  if (once && options.has("listen")) throw usageError("--once prints a scrape, and does not go with --listen.");
  const timeout = parseDuration(options.value("timeout") ?? "5", "--timeout");
  if (timeout === 0 || timeout > MAX_TIMEOUT_SECONDS) {
    throw usageError("--timeout must be more than zero, and at most 1h.");
  }
  const forCheck = ["thresholds", "expect-ports", "expect-rate"].find((name) => options.has(name));
  if (forCheck && options.has("no-check")) {
    throw usageError(`--${forCheck} is for the findings, which --no-check leaves out.`);
  }
  if (options.value("thresholds") === "-" && options.values("from").includes("-")) {
    throw usageError("--thresholds and --from cannot both be standard input. Name a file for one.");
  }
  const settings = {
    check: options.has("no-check") ? undefined : await readHealthSettings(invocation),
    nodeExporterNames: options.has("node-exporter-names"),
    processes: options.integer("processes", 1, MAX_PROCESSES) ?? 0,
  };
  await withSource(invocation, "end", async (source) => {
    const selection = await selectDevices(source, options.list("device"), options.list("exclude"));
    const exporter = new Exporter(source, { ...settings, ...selection });
    if (!once) {
      await exporter.watchEvents();
      return serve(io, exporter, options.value("listen"), timeout);
    }
    const scrape = await exporter.scrape(timeout);
    if (scrape.failure) throw scrape.failure;
    const unmatched = selection.unmatched();
    const matchesNothing = unmatched.length > 0 && unmatched.length === new Set(options.list("device")).size;
    if (matchesNothing) throw await noSuchDevice(source, unmatched[0]);
    io.stdout.write(problemLog(io)(scrape).text);
  });
}
