import { noSuchDevice, selectDevices } from "../../src/analysis/counters/select.ts";
import { Exporter, type Scrape } from "../../src/ui/prometheus/exporter.ts";
import type { FabricExporter } from "../../src/ui/prometheus/fabric-exporter.ts";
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

async function serve(
  { io, options }: Invocation,
  timeout: number,
  exporter: Exporter | undefined,
  fabric: FabricExporter | undefined,
): Promise<void> {
  const { serveMetrics } = await import("./export-server.ts");
  const log = problemLog(io);
  const timer = setInterval(() => exporter?.countEvents(), EVENT_SECONDS * 1000);
  try {
    await serveMetrics(io, options.value("listen"), async (allowed) => {
      const seconds = Math.min(timeout, allowed);
      const [host, links] = await Promise.all([exporter?.scrape(seconds), fabric?.text(seconds)]);
      return (host ? log(host).text : "") + (links ?? "");
    });
  } finally {
    clearInterval(timer);
  }
}

async function sweptOnce(fabric: FabricExporter): Promise<string> {
  const { text, failure } = await fabric.sweep();
  if (failure) throw failure;
  return text;
}

function checkUsage({ options }: Invocation): void {
  const forFabric = ["sweep-interval", "sweep-port", "node-name-map"].find((name) => options.has(name));
  if (forFabric && !options.has("fabric")) throw usageError(`--${forFabric} is for the sweeps. Add --fabric.`);
  if (options.has("once") && options.has("sweep-interval")) {
    throw usageError("--once sweeps once, and does not go with --sweep-interval.");
  }
  const readers = ["thresholds", "node-name-map", "from"].filter((name) => options.values(name).includes("-"));
  if (readers.length > 1) {
    throw usageError(`--${readers[0]} and --${readers[1]} cannot both be standard input. Name a file for one.`);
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
  checkUsage(invocation);
  const settings = {
    check: options.has("no-check") ? undefined : await readHealthSettings(invocation),
    nodeExporterNames: options.has("node-exporter-names"),
    processes: options.integer("processes", 1, MAX_PROCESSES) ?? 0,
  };
  const sweeps = options.has("fabric") ? await import("./export-fabric.ts") : undefined;
  const thresholds = settings.check?.thresholds;
  // A saved sweep holds nothing of the host that made it.
  if (sweeps && options.has("from")) {
    const fabric = await sweeps.savedFabric(invocation, thresholds);
    const text = await sweptOnce(fabric);
    return once ? io.stdout.write(text) : serve(invocation, timeout, undefined, fabric);
  }
  const interval = sweeps?.sweepInterval(options) ?? 0;
  await withSource(invocation, "end", async (source, writer) => {
    const fabric = await sweeps?.liveFabric(invocation, thresholds, source, writer);
    const selection = await selectDevices(source, options.list("device"), options.list("exclude"));
    const exporter = new Exporter(source, { ...settings, ...selection });
    if (!once) {
      await exporter.watchEvents();
      const serving = (): Promise<void> => serve(invocation, timeout, exporter, fabric);
      return fabric ? fabric.sweepDuring(serving, interval, problemLog(io)) : serving();
    }
    const scrape = await exporter.scrape(timeout);
    if (scrape.failure && !fabric) throw scrape.failure;
    const unmatched = selection.unmatched();
    const matchesNothing = unmatched.length > 0 && unmatched.length === new Set(options.list("device")).size;
    if (matchesNothing) throw await noSuchDevice(source, unmatched[0]);
    io.stdout.write(problemLog(io)(scrape).text + (fabric ? await sweptOnce(fabric) : ""));
  });
}
