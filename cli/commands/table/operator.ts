import type { CommandSpec, OptionSpec } from "../../command.ts";
import { JSON_OUTPUT, PRETTY, SINCE, SOURCE_OPTIONS, SYSFS } from "./options.ts";

const DEVICE_OPTIONS: readonly OptionSpec[] = [
  { name: "device", value: "NAMES", help: "Only these devices, separated by commas; * matches anything" },
  { name: "exclude", value: "NAMES", help: "Read nothing of these devices" },
];

const PS: CommandSpec = {
  name: "ps",
  summary: "RDMA resources by process",
  usage: ["ps [-j] [--connections] [--device NAMES]", "ps --interval SECONDS [--count N]"],
  description: [
    "One row for each owner on each device: a process, a kernel module, or the context of an owner that is not " +
    "visible from here. With --interval each number has its growth since the owner was first seen, those that grow " +
    "come first, and one that never stops is named as a likely leak.",
    "The kernel tells the peers of connections made through the RDMA CM. For QPs that a program connects by itself, " +
    "as NCCL does, --connections reads the peers from the raw contexts of hns and mlx5, which needs CAP_NET_ADMIN.",
  ],
  options: [
    { ...JSON_OUTPUT, help: "Print JSON, one object a listing" },
    PRETTY,
    { name: "connections", help: "List each connection and listener instead" },
    { name: "interval", value: "SECONDS", help: "List again this often, with growth (default: 1)" },
    { name: "count", value: "N", help: "List growth this many times" },
    ...DEVICE_OPTIONS,
    { ...SINCE, help: "With --from: show growth from this time" },
    ...SOURCE_OPTIONS,
  ],
  examples: [
    { command: "ps", does: "See who holds what, and in which job or container" },
    { command: "ps --interval 5", does: "Find the process that leaks" },
    { command: "ps --from incident.pcapng --since +0s", does: "See who grew during a recording" },
  ],
  load: () => import("../ps.ts"),
};

const TOP: CommandSpec = {
  name: "top",
  summary: "Live view of ports, errors, processes and events",
  usage: ["top [--interval SECONDS] [--count N] [--device NAMES]"],
  description: [
    "Press ? for the keys and q to quit. With --from it plays the capture. Without a terminal it prints plain " +
    "frames. NO_COLOR turns colour off.",
  ],
  options: [
    { name: "interval", value: "SECONDS", help: "Sample this often (default: 1)" },
    { name: "count", value: "N", help: "Stop after this many frames" },
    ...DEVICE_OPTIONS,
    SYSFS,
    SINCE,
    ...SOURCE_OPTIONS,
  ],
  examples: [
    { command: "top", does: "Watch this host" },
    { command: "top --from incident.pcapng --since +30s", does: "Play a recording" },
    { command: "top --count 1 | cat", does: "Print one frame to paste into a ticket" },
  ],
  load: () => import("../top.ts"),
};

const CHECK: CommandSpec = {
  name: "check",
  summary: "Health verdict, with evidence and what to try next",
  usage: [
    "check [-j] [--window TIME] [--expect-ports N | NAMES] [--expect-rate GBPS] [--baseline FILE]",
    "check --print-thresholds",
  ],
  description: [
    "Watches for a while and judges what grew meanwhile, and how the cards, their PCIe links and the jobs on them " +
    "are set up. A cause comes before the symptoms that it explains. Totals since boot are only notes.",
    "It exits with 0 for OK, 1 for a warning, 2 for critical and 3 for unknown, which includes having nothing to " +
    "measure, being interrupted and any failure of its own.",
  ],
  options: [
    JSON_OUTPUT,
    PRETTY,
    { name: "window", value: "TIME", help: "Watch for this long (default: 5s, or all of a capture)" },
    { name: "expect-ports", value: "N|NAMES", help: "How many ports should be active, or which: mlx5_0,mlx5_1/1" },
    {
      name: "expect-rate",
      value: "GBPS",
      help: "The least speed of the expected ports, or of every active one, in Gb/s",
    },
    { name: "baseline", value: "FILE", help: "Judge growth since the end of this capture, such as an earlier --write" },
    { name: "thresholds", value: "FILE", help: "Override thresholds with lines such as `loss warning 10/s`" },
    { name: "print-thresholds", help: "Print the thresholds and their sources, as such a file" },
    ...DEVICE_OPTIONS,
    SYSFS,
    SINCE,
    ...SOURCE_OPTIONS,
  ],
  examples: [
    { command: "check --window 30s", does: "Find out why a job is slow" },
    { command: "check --expect-ports 8 --expect-rate 400", does: "Test a node before it takes jobs" },
    { command: "check --baseline prolog.pcapng", does: "Judge a whole job, after `check --write prolog.pcapng`" },
    { command: "check --from incident.pcapng", does: "Judge a recording" },
    { command: "check --from wire.pcap", does: "Judge the flows and connects in a capture of the wire" },
  ],
  failureCode: 3,
  load: () => import("../check.ts"),
};

export const OPERATOR_COMMANDS: readonly CommandSpec[] = [PS, TOP, CHECK];
