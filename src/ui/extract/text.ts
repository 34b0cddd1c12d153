import type { ExtractReport } from "../../analysis/extract/extract.ts";
import { printable } from "../../base/text/escape.ts";
import { plural } from "../../base/text/plural.ts";
import { formatTable } from "../../base/text/table.ts";
import { wrap } from "../../base/text/wrap.ts";
import { formatToSecond } from "../../base/time.ts";
import { formatCount } from "../../base/units.ts";

const WIDTH = 100;

const KEPT =
  "Kept: times, counters, states and rates; the numbers of resources, processes, LIDs and TCP ports; PSNs; " +
  "kernel and firmware versions; PCI addresses; and the names that drivers and udev give, such as mlx5_0 and eth0. " +
  "Nothing else was copied. Read it with `rdmamon decode FILE` and `zcat -f FILE | strings` before you send it.";

function section(title: string, counts: Record<string, number>): string {
  const rows = Object.entries(counts).map(([what, count]) => [what, formatCount(BigInt(count))]);
  return rows.length === 0 ? "" : `\n${title}\n${formatTable(rows, "lr", "  ")}`;
}

/** What was written to the file `name`, and what redaction did. It repeats none of the originals. */
export function formatExtractReport(report: ExtractReport, name: string): string {
  const { start, end, samples, leftOutMessages, redaction } = report;
  const stretch = `from ${formatToSecond(start)} to ${formatToSecond(end)}`;
  const lines = [`Wrote ${plural(samples, "sample")}, ${stretch}, to ${printable(name)}.\n`];
  if (leftOutMessages > 0) {
    lines.push(`Left out ${plural(leftOutMessages, "message")} that an extract cannot hold, such as MADs.\n`);
  }
  if (redaction) {
    lines.push(section("Replaced by stand-ins", redaction.replaced), section("Dropped", redaction.dropped));
    lines.push("\n", wrap(KEPT, WIDTH, ""));
  }
  return lines.join("");
}
