// `fabric -j`.
import type { FabricReporter } from "../../analysis/fabric/report.ts";
import { toJson } from "../../base/text/json.ts";
import { formatTime } from "../../base/time.ts";

/** Links are written in pieces of about this many characters, so that a large fabric takes little memory. */
const PIECE_SIZE = 1 << 16;

/** One JSON object and a newline, in pieces. */
export function* fabricJson(reporter: FabricReporter, indent: number): Generator<string> {
  const overview = reporter.overview();
  const head = {
    ...overview,
    start: formatTime(overview.start),
    end: formatTime(overview.end),
    nodes: reporter.nodes(),
  };
  if (indent > 0) {
    yield `${toJson({ ...head, links: [...reporter.links()] }, indent)}\n`;
    return;
  }
  let piece = `${toJson(head).slice(0, -1)},"links":[`;
  let separator = "";
  for (const link of reporter.links()) {
    piece += separator + toJson(link);
    separator = ",";
    if (piece.length < PIECE_SIZE) continue;
    yield piece;
    piece = "";
  }
  yield `${piece}]}\n`;
}
