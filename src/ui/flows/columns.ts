// The columns of a table of flows, which the command's text, its CSV and the viewer share.
import { formatNanoseconds } from "../../analysis/flows/clock.ts";
import type { Flow } from "../../analysis/flows/types.ts";
import { formatBitRate, formatBytes, formatCount } from "../../base/units.ts";

export type FlowValue = string | number | null;

export interface FlowColumn {
  /** In CSV and in filters. */
  key: string;
  value(flow: Flow): FlowValue;
  /** The heading for people. A column without one is only for programs. */
  title?: string;
  /** A numeric column has a way to write its numbers. */
  format?(value: number): string;
}

const sum = (counts: Record<string, number>): number => Object.values(counts).reduce((total, count) => total + count);

type PlainKey = { [Key in keyof Flow]-?: Flow[Key] extends FlowValue ? Key : never }[keyof Flow];

function member(key: PlainKey, title?: string, format?: FlowColumn["format"]): FlowColumn {
  return { key, value: (flow) => flow[key], title, format };
}

export const FLOW_COLUMNS: readonly FlowColumn[] = [
  member("source", "Source"),
  member("source_qp", "QP", String),
  member("destination", "Destination"),
  member("destination_qp", "QP", String),
  member("transport", "Type"),
  member("dscp", "DSCP", String),
  member("vlan", "VLAN", String),
  member("udp_source_port"),
  member("mtu", "MTU", String),
  member("first_frame"),
  member("first"),
  member("last"),
  member("packets", "Packets", formatCount),
  member("responses"),
  { key: "messages", value: ({ messages }) => sum(messages), title: "Msgs", format: formatCount },
  ...(["send", "write", "read", "atomic"] as const).map((kind): FlowColumn => (
    { key: `messages_${kind}`, value: ({ messages }) => messages[kind] }
  )),
  member("bytes", "Bytes", formatBytes),
  member("goodput_bytes_per_second", "Goodput", formatBitRate),
  member("retransmitted", "Retx", formatCount),
  member("gaps"),
  member("uncaptured"),
  { key: "naks", value: ({ naks }) => sum(naks), title: "NAKs", format: formatCount },
  ...(["sequence", "not_ready", "invalid_request", "remote_access", "remote_operation"] as const)
    .map((kind): FlowColumn => ({ key: `naks_${kind}`, value: ({ naks }) => naks[kind] })),
  member("ecn_marked", "Marks", formatCount),
  member("cnps", "CNPs", formatCount),
  { key: "ack_latency_min_ns", value: (flow) => flow.ack_latency?.min_ns ?? null },
  {
    key: "ack_latency_mean_ns",
    value: (flow) => flow.ack_latency?.mean_ns ?? null,
    title: "Latency",
    format: formatNanoseconds,
  },
  { key: "ack_latency_max_ns", value: (flow) => flow.ack_latency?.max_ns ?? null },
  {
    key: "longest_stall_ns",
    value: (flow) => flow.longest_stall?.duration_ns ?? null,
    title: "Stall",
    format: formatNanoseconds,
  },
  { key: "problems", value: ({ problems }) => problems.join(" "), title: "Problems" },
  { key: "cause", value: ({ causes }) => causes.map(({ summary }) => summary).join(" ") },
  { key: "cause_frame", value: ({ causes }) => causes[0]?.frame ?? null },
];

export const TITLED_COLUMNS: readonly FlowColumn[] = FLOW_COLUMNS.filter(({ title }) => title !== undefined);

/** A cell for people. What is unknown is a dash. */
export function formatCell({ value, format }: FlowColumn, flow: Flow): string {
  const cell = value(flow);
  return cell === null ? "-" : typeof cell === "number" ? (format ?? String)(cell) : cell;
}
