import type { Chunks } from "../../src/capture/chunks.ts";
import { summarize, type Summary } from "../../src/capture/summary.ts";
import type { MessageFilter, Totals } from "../../src/core/capture-decoder.ts";
import { toJson } from "../../src/text/json.ts";
import { plural } from "../../src/text/plural.ts";
import { formatTable } from "../../src/text/table.ts";
import { timeOf } from "../../src/text/time.ts";
import type { Io } from "../io.ts";

function section(title: string, rows: (string | number)[][], align: string = "lr"): string {
  return rows.length === 0 ? "" : `\n${title}\n${formatTable(rows.map((row) => row.map(String)), align, "  ")}`;
}

function formatSummary(summary: Summary): string {
  const { first, last } = summary;
  const malformed = summary.malformed > 0 ? `, ${summary.malformed} malformed` : "";
  return [
    `${plural(summary.packets, "packet")}, ${plural(summary.messages, "message")}${malformed}\n`,
    first && last ? `${first} to ${last} (${((timeOf(last) - timeOf(first)) / 1000).toFixed(3)} s)\n` : "",
    section("Packets by link type", summary.link_types.map(({ name, packets }) => [name, packets])),
    section("Packets by netlink family", summary.netlink_families.map(({ name, packets }) => [name, packets])),
    section("Devices", summary.devices.map(({ index, names }) => [index, names.join(", ")]), "rl"),
    section("Messages by command", Object.entries(summary.commands)),
    section("Events", Object.entries(summary.events)),
    section("Errors from the kernel", Object.entries(summary.errors)),
  ].join("");
}

export async function printSummary(
  io: Io,
  chunks: Chunks,
  filter: MessageFilter | undefined,
  asJson: boolean,
): Promise<Totals> {
  const { summary, totals, failure } = await summarize(chunks, filter);
  io.stdout.write(asJson ? `${toJson(summary)}\n` : formatSummary(summary));
  if (failure) throw failure;
  return totals;
}
