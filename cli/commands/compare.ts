import { compareCaptures } from "../../src/analysis/compare/captures.ts";
import type { RdmamonError } from "../../src/base/errors.ts";
import { fleetReportToJson, formatFleetReport } from "../../src/ui/compare/text.ts";
import { type Invocation, usageError } from "../command.ts";
import { probePaths } from "../replay.ts";
import { printVerdict } from "../verdict.ts";

export async function run({ io, options, args, rest = [] }: Invocation): Promise<number> {
  const paths = [...args, ...rest];
  if (paths.length === 0) {
    throw usageError("`compare` needs the recordings of two hosts or more, or their folder: `rdmamon compare FILE…`.");
  }
  const unreadable: { name: string; error: RdmamonError }[] = [];
  const parts = await probePaths(io, paths, { onUnreadable: (name, error) => unreadable.push({ name, error }) });
  const report = await compareCaptures(parts, {
    since: options.value("since"),
    at: options.value("at"),
    devices: options.list("device"),
    excluded: options.list("exclude"),
    unreadable,
  });
  const indent = options.has("pretty") ? 2 : 0;
  return printVerdict(
    io,
    report.status,
    options.has("json") ? fleetReportToJson(report, indent) : formatFleetReport(report),
  );
}
