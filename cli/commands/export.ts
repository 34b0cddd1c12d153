import { deviceFilter } from "../../src/analysis/counters/select.ts";
import { Exporter, type Scrape } from "../../src/ui/prometheus/exporter.ts";
import { printable } from "../../src/base/text/escape.ts";
import { parseDuration } from "../../src/base/time.ts";
import { type Invocation, usageError } from "../command.ts";
import { type Io, remark } from "../io.ts";
import { withSource } from "../source.ts";

const MOST_PROCESSES: number = 1000;
const LONGEST_TIMEOUT: number = 3600;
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

export function run(invocation: Invocation): Promise<void> {
  const { io, options, args, rest = [] } = invocation, once = options.has("once");
  if (args.length + rest.length > 0) throw usageError("`export` takes only options; choose devices with --device.");
  if (once && options.has("listen")) throw usageError("--once prints a scrape, and does not go with --listen.");
  const timeout = parseDuration(options.value("timeout") ?? "5", "--timeout");
  if (timeout === 0 || timeout > LONGEST_TIMEOUT) throw usageError("--timeout must be more than zero, and at most 1h.");
  const settings = {
    wants: deviceFilter(options.list("device"), options.list("exclude")),
    nodeExporterNames: options.has("node-exporter-names"),
    processes: options.integer("processes", 1, MOST_PROCESSES) ?? 0,
  };
  return withSource(invocation, "end", async (source) => {
    const exporter = new Exporter(source, settings);
    if (!once) {
      await exporter.watchEvents();
      return serve(io, exporter, options.value("listen"), timeout);
    }
    const scrape = await exporter.scrape(timeout);
    if (scrape.failure) throw scrape.failure;
    io.stdout.write(problemLog(io)(scrape).text);
  });
}
