import type { CommandSpec } from "../../command.ts";
import { JSON_OUTPUT, PRETTY } from "./options.ts";

export const FLOWS: CommandSpec = {
  name: "flows",
  readsFiles: true,
  summary: "Each QP's traffic in a wire capture, and what went wrong",
  usage: ["flows [-j | --csv] [--qp N] [--since TIME] [--until TIME] FILE"],
  description: [
    "Reads a capture of RoCE or InfiniBand, also from ERSPAN, GRE or VXLAN and with headers only; - is standard " +
    "input. Troubled flows come first, each with its cause, the frame to look at and what to try. A time is ISO " +
    "8601, or an offset from the first packet such as +12s. For an exit code, use `check --from FILE`.",
  ],
  options: [
    JSON_OUTPUT,
    PRETTY,
    { name: "csv", help: "Print CSV, one row a flow, or with --qp one row an event" },
    { name: "qp", value: "N", help: "Tell the story of the flows at this QP, event by event" },
    { name: "since", value: "TIME", help: "Only from this time on" },
    { name: "until", value: "TIME", help: "Only up to this time" },
  ],
  examples: [
    { command: "flows roce.pcap", does: "See which QP failed, and why" },
    { command: "flows --qp 109 roce.pcap", does: "Follow one QP through its NAKs, retransmissions and stalls" },
    { command: "flows --csv --since +30s roce.pcap", does: "Hand every flow's figures to a spreadsheet" },
  ],
  load: () => import("../flows.ts"),
};
