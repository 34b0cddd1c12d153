import type { CommandSpec, OptionSpec } from "../../command.ts";
import { JSON_OUTPUT, PRETTY, SINCE, SOURCE_OPTIONS } from "./options.ts";

export const NODE_NAME_MAP: OptionSpec = {
  name: "node-name-map",
  value: "FILE",
  help: 'Name nodes by lines such as 0x0002c90300001491 "leaf2", as infiniband-diags do',
};

export const FABRIC: CommandSpec = {
  name: "fabric",
  summary: "An InfiniBand fabric's nodes, links and errors, and a verdict",
  usage: [
    "fabric [-j] [--window TIME] [--baseline FILE] [DEV[/PORT]]",
    "fabric (--links | --nodes) [--csv] [DEV[/PORT]]",
  ],
  description: [
    "Discovers the fabric by directed route from a local port, reads every port's counters, and names each bad link " +
    "by both ends. It sends only Gets and resets nothing. It needs libibumad, and usually root.",
    "The verdict exits with 0 for OK, 1 for a warning, 2 for critical and 3 for unknown, which includes any failure " +
    "of its own. A list exits with 0.",
  ],
  options: [
    { ...JSON_OUTPUT, help: "Print the verdict, the nodes and the links as JSON" },
    PRETTY,
    { name: "links", help: "List the links instead of the verdict" },
    { name: "nodes", help: "List the nodes instead of the verdict" },
    { name: "csv", help: "Print the list as CSV, with every counter" },
    { name: "window", value: "TIME", help: "Sweep again after this long, and judge what grew meanwhile" },
    { name: "baseline", value: "FILE", help: "Judge what changed since the last sweep in this capture" },
    NODE_NAME_MAP,
    { name: "thresholds", value: "FILE", help: "Override the thresholds of counters, with the same file as check" },
    { name: "timeout", value: "SECONDS", help: "Wait this long for each reply (default: 0.5)" },
    { name: "retries", value: "N", help: "Send an unanswered request again this often (default: 3)" },
    { name: "in-flight", value: "N", help: "The most requests that await a reply at once (default: 16)" },
    ...SOURCE_OPTIONS,
    SINCE,
  ],
  examples: [
    { command: "fabric", does: "Find the bad cable" },
    { command: "fabric --window 30s", does: "See which errors still grow, and where packets wait" },
    { command: "fabric --write good.pcapng", does: "Save a sweep, as a baseline or for the viewer" },
    { command: "fabric --baseline good.pcapng", does: "See which links are gone, moved or slower since" },
    { command: "fabric --links --csv > links.csv", does: "Export every link with its counters" },
  ],
  failureCode: 3,
  load: () => import("../fabric.ts"),
};
