import type { CommandSpec } from "../../command.ts";
import { JSON_OUTPUT } from "./options.ts";

export const DECODE: CommandSpec = {
  name: "decode",
  readsFiles: true,
  summary: "Every netlink message and MAD in a capture",
  usage: ["decode [-j | --tree] [--summary | --packets] [FILTERS] FILE", "decode [-j | --tree] --hex [HEX… | FILE]"],
  description: [
    "Reads pcap, pcapng and strace logs, plain or compressed with gzip or zstd; - is standard input. It prints one " +
    "line a message. A time is ISO 8601, or an offset from the first packet such as +12s.",
  ],
  options: [
    { ...JSON_OUTPUT, help: "Print one JSON object a line" },
    { name: "tree", help: "Print every attribute, one a line" },
    { name: "summary", help: "Print what the capture holds instead of its messages" },
    { name: "packets", help: "Also list RoCE and InfiniBand data packets, CNPs and pause frames" },
    { name: "qp", value: "N", help: "Only the packets that go to this QP; implies --packets" },
    { name: "command", value: "NAMES", help: "Only these commands, MAD classes, MAD attributes or protocols" },
    { name: "device", value: "NAMES", help: "Only nldev messages about these devices, by name or index" },
    { name: "since", value: "TIME", help: "Only from this time on" },
    { name: "until", value: "TIME", help: "Only up to this time" },
    {
      name: "hex",
      help: "Decode one netlink message, MAD or packet, pasted as hexadecimal (default: from standard input)",
    },
  ],
  examples: [
    { command: "decode --summary incident.pcapng", does: "See what a capture holds" },
    { command: "decode --tree --command RES_QP_GET incident.pcapng", does: "Show every attribute of the QP dumps" },
    { command: "decode --command REQ,REJ roce.pcap", does: "Show the connects and who rejected them" },
    { command: "decode --packets --qp 109 roce.pcap", does: "List the data packets that go to QP 109" },
    { command: "decode --tree --hex dump.txt", does: "Explain a hex dump from xxd, Wireshark or perfquery -dd" },
    { command: "decode -j --device mlx5_0 --since +30s incident.pcapng", does: "Hand one device's messages to jq" },
  ],
  load: () => import("../decode.ts"),
};

export const DEMO: CommandSpec = {
  name: "demo",
  summary: "A short tour of the commands on a bundled recording",
  usage: ["demo"],
  options: [],
  examples: [{ command: "demo", does: "Take the tour; it needs no RDMA device" }],
  load: () => import("../demo.ts"),
};
