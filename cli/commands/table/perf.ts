import type { CommandSpec } from "../../command.ts";
import { FABRIC, NODE_NAME_MAP } from "./fabric.ts";
import { JSON_OUTPUT, SINCE, SOURCE_OPTIONS, SYSFS } from "./options.ts";

export const PERF: CommandSpec = {
  name: "perf",
  summary: "PerfMgt queries over umad, and a PerfMgt agent",
  usage: ["perf [OPTIONS] [DEV[/PORT]] [LID | GID | GUID | NAME [PORTS]]", "perf serve DEV/PORT"],
  description: [
    "Asks a port's performance management agent for its widest counters, under perfquery's names. DEV/PORT is the " +
    "local port to send from; without a LID or GID its own agent is asked, and sysfs stands in if that does not " +
    "answer. On RoCE a GID is the peer's IPv6 address. It needs libibumad, and usually root.",
    "A node's NAME or GUID is looked up by discovering the fabric. PORTS is such as 3, 1-8 or 1,3,5-7; the default " +
    "is port 1, or each port of a named node that has a link.",
    "`perf serve` answers such queries for a port whose driver has no agent.",
  ],
  options: [
    JSON_OUTPUT,
    { name: "details", short: "d", help: "Add the causes of receive errors and of discards" },
    { name: "basic", help: "Ask for PortCounters only, though there are wider counters" },
    { name: "counter", value: "NAMES", help: "Show, and with --reset clear, only these counters" },
    { name: "interval", value: "SECONDS", help: "Print growth and rates this often" },
    { name: "count", value: "N", help: "Stop after this many intervals" },
    { name: "reset", help: "Clear the counters after showing them" },
    { name: "timeout", value: "SECONDS", help: "Wait this long for each reply (default: 1)" },
    { name: "retries", value: "N", help: "Send an unanswered request again this often (default: 2)" },
    { name: "gid-index", value: "N", help: "On RoCE: send from this GID (default: the nearest to the peer's)" },
    NODE_NAME_MAP,
    ...SOURCE_OPTIONS,
    SINCE,
    SYSFS,
  ],
  examples: [
    { command: "perf 12 3", does: "Read port 3 of the switch with LID 12" },
    { command: "perf leaf2 1-8", does: "Read eight ports of the switch called leaf2" },
    { command: "perf --interval 5 mlx5_0/1 fe80::2:c903:0:1491", does: "Watch a remote port's rates, by GID" },
    { command: "perf --reset --counter SymbolErrorCounter 12 3", does: "Clear one saturated counter" },
    { command: "perf serve rxe0/1", does: "Answer queries for a Soft-RoCE port" },
  ],
  load: () => import("../perf.ts"),
};

export const PERF_COMMANDS: readonly CommandSpec[] = [PERF, FABRIC];
