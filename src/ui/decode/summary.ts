// The output of `decode --summary`.
import type { Chunks } from "../../capture/chunks.ts";
import { summarize, type Summary } from "../../capture/summary.ts";
import type { MessageFilter, Totals } from "../../protocol/core/capture-decoder.ts";
import type { Connect, ConnectSummary } from "../../protocol/mad/connects.ts";
import type { FabricSummary } from "../../capture/mad-summary.ts";
import { toJson } from "../../base/text/json.ts";
import { printable } from "../../base/text/escape.ts";
import { plural } from "../../base/text/plural.ts";
import { formatTable } from "../../base/text/table.ts";
import { timeOf } from "../../base/time.ts";

function section(title: string, rows: (string | number)[][], align: string = "lr"): string {
  return rows.length === 0 ? "" : `\n${title}\n${formatTable(rows.map((row) => row.map(String)), align, "  ")}`;
}

const MAX_CONNECT_ROWS = 50;

export function describeOutcome({ outcome, rejected_by, reason, why, tries }: Connect): string {
  return outcome + (rejected_by ? ` by the ${rejected_by}: ${reason ?? "reason not captured"}` : "") +
    (tries > 1 ? ` after ${tries} tries` : "") + (why ? ` (${why})` : "");
}

/** `3 established, 1 rejected`. */
export function describeOutcomes({ outcomes }: ConnectSummary): string {
  const counts = Object.entries(outcomes).filter(([, count]) => count > 0);
  return counts.map(([outcome, count]) => `${count} ${outcome}`).join(", ");
}

function formatConnects(connects: ConnectSummary): string {
  const { outcomes, list } = connects;
  const isEstablished = ({ outcome }: Connect): number => Number(outcome === "established");
  const shown = list.toSorted((a, b) => isEstablished(a) - isEstablished(b)).slice(0, MAX_CONNECT_ROWS);
  const rows = shown.sort((a, b) => a.frame - b.frame)
    .map((connect) => [`frame ${connect.frame}`, `${connect.client} > ${connect.server}`, describeOutcome(connect)]);
  const hidden = Object.values(outcomes).reduce((sum, count) => sum + count, 0) - rows.length;
  return section(`Connects: ${describeOutcomes(connects)}`, rows, "lll") +
    (hidden > 0 ? `  and ${hidden} more; -j lists them\n` : "");
}

function formatFabric({ mads, mad_errors, mad_requests, connects, transport }: FabricSummary): string {
  const { requests, retries, unanswered, first_unanswered } = mad_requests;
  const unansweredRows = first_unanswered.map((request) => [
    `frame ${request.frame}`,
    `${request.class} ${request.attribute} to ${request.destination}`,
    plural(request.tries, "try", "tries"),
  ]);
  const signals = [
    ["CNPs", transport.cnps],
    ["ECN marks", transport.ecn_marked],
    ["NAKs", Object.values(transport.naks).reduce((sum, count) => sum + count, 0)],
    ...Object.entries(transport.naks).map(([name, count]) => [`  ${name}`, count]),
  ];
  return [
    section("MADs", Object.entries(mads)),
    section("MADs with an error status", Object.entries(mad_errors)),
    requests === 0
      ? ""
      : section("MAD requests", [["sent", requests], ["retries", retries], ["unanswered", unanswered]]),
    section(unanswered > unansweredRows.length ? "The first unanswered" : "Unanswered", unansweredRows, "llr"),
    formatConnects(connects),
    section("Other RoCE and InfiniBand packets", transport.opcodes.map(({ name, packets }) => [name, packets])),
    transport.packets === 0 ? "" : section("Congestion and loss", signals),
  ].join("");
}

function formatSummary(summary: Summary): string {
  const { first, last, hosts } = summary;
  const malformed = summary.malformed > 0 ? `, ${summary.malformed} malformed` : "";
  return [
    `${plural(summary.packets, "packet")}, ${plural(summary.messages, "message")}${malformed}\n`,
    hosts.length > 0 ? `${hosts.length > 1 ? "Hosts" : "Host"}: ${printable(hosts.join(", "))}\n` : "",
    first && last ? `${first} to ${last} (${((timeOf(last) - timeOf(first)) / 1000).toFixed(3)} s)\n` : "",
    section("Packets by link type", summary.link_types.map(({ name, packets }) => [name, packets])),
    section("Packets by netlink family", summary.netlink_families.map(({ name, packets }) => [name, packets])),
    section(
      "Devices",
      summary.devices.map((
        { index, names, host },
      ) => [index, names.join(", ") + (host === undefined ? "" : ` on ${host}`)]),
      "rl",
    ),
    section("Messages by command", Object.entries(summary.commands)),
    section("Events", Object.entries(summary.events)),
    section("Errors from the kernel", Object.entries(summary.errors)),
    formatFabric(summary),
  ].join("");
}

/** Writes what a capture holds. A damaged capture fails after the summary of its sound part. */
export async function writeSummary(
  chunks: Chunks,
  filter: MessageFilter | undefined,
  asJson: boolean,
  write: (text: string) => void,
): Promise<Totals> {
  const { summary, totals, failure } = await summarize(chunks, filter);
  write(asJson ? `${toJson(summary)}\n` : formatSummary(summary));
  if (failure) throw failure;
  return totals;
}
