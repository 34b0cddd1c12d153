import type { CommandSpec } from "../../command.ts";
import { OVERWRITE, SYSFS } from "./options.ts";

const RECORD: CommandSpec = {
  name: "record",
  summary: "Sample this host into a pcapng until stopped",
  usage: ["record FILE [--interval SECONDS] [--duration TIME] [--max-size SIZE [--max-files N]]"],
  description: [
    "A flight recorder of devices, ports, counters and events, and at a slower pace of resources, their processes " +
    "and GIDs. Every command that only reads answers from it with --from FILE, and Wireshark opens it.",
    "With --max-size, FILE is the newest part, and incident.1.pcapng the one before incident.pcapng. Each part " +
    "stands alone, and a restart carries the rotation on. Only the owner can read them, since they can hold " +
    "memory keys.",
  ],
  options: [
    { name: "interval", value: "SECONDS", help: "The time between samples (default: 1)" },
    { name: "resource-interval", value: "SECONDS", help: "The time between dumps of the resources (default: 10)" },
    {
      name: "resource-budget",
      value: "PERCENT",
      help: "Space out slow dumps so that they take at most this share of the time (default: 10)",
    },
    { name: "device", value: "NAMES", help: "Only these devices, separated by commas; * matches anything" },
    { name: "exclude", value: "NAMES", help: "Read nothing of these devices" },
    { name: "duration", value: "TIME", help: "Stop after this long, such as 90s or 8h" },
    { name: "max-size", value: "SIZE", help: "Start a new file after this much, such as 100MB" },
    { name: "max-files", value: "N", help: "With --max-size: keep only the newest N files (default: all)" },
    SYSFS,
    OVERWRITE,
  ],
  examples: [
    { command: "record incident.pcapng --duration 5m", does: "Record five minutes" },
    { command: "record node.pcapng.gz --max-size 4MB --max-files 250", does: "Compress, and keep the last gigabyte" },
  ],
  load: () => import("../record.ts"),
};

const TRACE: CommandSpec = {
  name: "trace",
  summary: "Capture another program's RDMA netlink traffic",
  usage: ["trace FILE -- COMMAND…", "trace FILE --pid PID"],
  description: [
    "Runs strace on the program, its threads and its children, and saves their NETLINK_RDMA messages as pcapng. " +
    "With a command, the exit code is the command's. With --pid, it runs until the process ends or Ctrl-C.",
  ],
  options: [{ name: "pid", value: "PID", help: "Attach to a running process" }, OVERWRITE],
  examples: [
    { command: "trace rdma.pcapng -- rdma resource show qp", does: "See what rdma asks the kernel" },
    { command: "trace agent.pcapng --pid 4242", does: "Listen in on a running agent" },
  ],
  load: () => import("../trace.ts"),
};

export const CAPTURE_COMMANDS: readonly CommandSpec[] = [RECORD, TRACE];
