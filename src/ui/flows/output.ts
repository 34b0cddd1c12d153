// Chooses the form of `flows`' output, and joins its pieces into writes of a good size.
import type { FlowReport } from "../../analysis/flows/types.ts";
import { flowsToCsv, flowsToJson, storiesToCsv } from "./data.ts";
import { formatFlows, formatStories } from "./text.ts";

const WRITE_LENGTH = 64 * 1024;

export interface FlowOutput {
  format: "text" | "json" | "csv";
  /** Each flow's events, and not the table of flows. */
  tellsStories: boolean;
  indent: number;
}

function piecesOf(report: FlowReport, { format, tellsStories, indent }: FlowOutput): Iterable<string> {
  if (format === "json") return flowsToJson(report, indent);
  if (format === "csv") return tellsStories ? storiesToCsv(report) : flowsToCsv(report);
  return tellsStories ? formatStories(report) : [formatFlows(report)];
}

export function writeFlows(report: FlowReport, output: FlowOutput, write: (text: string) => void): void {
  let text = "";
  for (const piece of piecesOf(report, output)) {
    text += piece;
    if (text.length < WRITE_LENGTH) continue;
    write(text);
    text = "";
  }
  write(text);
}
