import { analyzeFlows, MAX_QP } from "../../src/analysis/flows/report.ts";
import { RdmamonError } from "../../src/base/errors.ts";
import { writeFlows } from "../../src/ui/flows/output.ts";
import { type Invocation, usageError } from "../command.ts";
import { openInput } from "../input.ts";
import { remark } from "../io.ts";
import { withProgress } from "../progress.ts";

export async function run({ io, options, args, rest = [] }: Invocation): Promise<void> {
  const [path, ...others] = [...args, ...rest];
  if (path === undefined || others.length > 0) {
    throw usageError("`flows` takes one FILE, or - for standard input. See `rdmamon flows --help`.");
  }
  if (options.has("json") && options.has("csv")) throw usageError("-j and --csv are two forms of output. Choose one.");
  const qp = options.integer("qp", 0, MAX_QP);
  const chunks = withProgress(io, path, openInput(io, path));
  const report = await analyzeFlows(chunks, { qp, since: options.value("since"), until: options.value("until") });
  if (qp !== undefined && report.flow_count === 0) {
    throw report.damage ??
      new RdmamonError("not_found", `No flow has QP ${qp} at either end. Leave out --qp to list the flows.`);
  }
  const format = options.has("json") ? "json" : options.has("csv") ? "csv" : "text";
  const indent = options.has("pretty") ? 2 : 0;
  writeFlows(report, { format, tellsStories: qp !== undefined, indent }, (text) => io.stdout.write(text));
  for (const text of report.remarks) remark(io, text);
  if (report.damage) throw report.damage;
}
