import type { CommandSpec, OptionSpec } from "../../command.ts";
import { NODE_NAME_MAP } from "./fabric.ts";
import { JSON_OUTPUT, PRETTY, SINCE, SOURCE_OPTIONS, SYSFS } from "./options.ts";

const EXCLUDE: OptionSpec = {
  name: "exclude",
  value: "NAMES",
  help: "Read nothing of these devices; * matches anything",
};

const INFO: CommandSpec = {
  name: "info",
  summary: "What is here: driver, PCI address, NUMA node, and each port's speed, MTU and GIDs",
  usage: ["info [-j] [DEV[/PORT]]"],
  options: [JSON_OUTPUT, PRETTY, EXCLUDE, SYSFS, ...SOURCE_OPTIONS],
  examples: [
    { command: "info", does: "Describe every device" },
    { command: "info mlx5_0/1", does: "Find the index of a port's RoCE v2 GID" },
  ],
  load: () => import("../info.ts"),
};

const COUNTERS: CommandSpec = {
  name: "counters",
  summary: "Totals, rates, or growth while a command runs",
  usage: [
    "counters [-j | --csv] [--explain] [DEV[/PORT]]",
    "counters [--interval SECONDS] [--count N] [DEV[/PORT]]",
    "counters [DEV[/PORT]] -- COMMAND…",
  ],
  description: [
    "Joins the counters of netlink and sysfs, errors first. A counter that is saturated, or was reset, has grown by " +
    '"at least" so much and has no rate. With --from it reports the growth between --since and --at. After a COMMAND ' +
    "it exits with that command's code.",
  ],
  options: [
    { ...JSON_OUTPUT, help: "Print JSON, one object a report" },
    PRETTY,
    { name: "csv", help: "Print CSV, one row a counter" },
    { name: "explain", help: "Add each counter's unit, width and meaning" },
    { name: "all", help: "Also show counters that are zero or did not grow" },
    { name: "interval", value: "SECONDS", help: "Print rates this often (default: 1)" },
    { name: "count", value: "N", help: "Print rates this many times" },
    { name: "duration", value: "TIME", help: "Measure for this long, such as 30s or 5m" },
    EXCLUDE,
    SYSFS,
    SINCE,
    ...SOURCE_OPTIONS,
  ],
  examples: [
    { command: "counters --explain mlx5_0/1", does: "Show a port's totals and what they mean" },
    { command: "counters --interval 1", does: "Follow throughput and errors" },
    { command: "counters -- ./train.sh", does: "Learn whether a job caused retransmits" },
    { command: "counters --from incident.pcapng --since +10s --at +40s", does: "See what grew in part of a recording" },
  ],
  load: () => import("../counters.ts"),
};

const EXPORT: CommandSpec = {
  name: "export",
  summary: "Prometheus metrics",
  usage: ["export [--listen ADDRESS] [--device NAMES] [--exclude NAMES]", "export --once"],
  description: [
    "Serves /metrics until it is stopped. It needs no privilege. A device that fails or hangs costs only its own " +
    "series, and shows in rdmamon_scrape_errors. The findings of `check` are in rdmamon_check_findings, renewed once a minute.",
  ],
  options: [
    {
      name: "listen",
      value: "ADDRESS",
      help: "PORT, HOST:PORT, or :PORT for every interface (default: 127.0.0.1:14791)",
    },
    { name: "once", help: "Print one scrape and exit" },
    { name: "node-exporter-names", help: "Add node_exporter's node_infiniband_* series" },
    { name: "device", value: "NAMES", help: "Only these devices, separated by commas; * matches anything" },
    EXCLUDE,
    { name: "processes", value: "N", help: "Add series for the N largest owners of resources on each device" },
    { name: "timeout", value: "SECONDS", help: "How long a scrape waits for a device (default: 5)" },
    { name: "fabric", help: "Add every link of the InfiniBand fabric, from sweeps. This usually needs root" },
    { name: "sweep-interval", value: "TIME", help: "With --fabric: the time between sweeps (default: 60s)" },
    {
      name: "sweep-port",
      value: "DEV[/PORT]",
      help: "With --fabric: sweep from this port (default: the first active)",
    },
    NODE_NAME_MAP,
    { name: "no-check", help: "Leave out the findings of `check`, and read nothing for them" },
    { name: "thresholds", value: "FILE", help: "For the findings: override thresholds, as with `check`" },
    { name: "expect-ports", value: "N|NAMES", help: "For the findings: how many ports should be active, or which" },
    { name: "expect-rate", value: "GBPS", help: "For the findings: the least speed of those ports, in Gb/s" },
    SYSFS,
    ...SOURCE_OPTIONS,
  ],
  examples: [
    { command: "export --listen :14791", does: "Serve a Prometheus on another host" },
    { command: "export --once --node-exporter-names", does: "Print one scrape, with the names of existing dashboards" },
    { command: "export --fabric --sweep-interval 2m", does: "Serve the counters of every link in the fabric too" },
  ],
  load: () => import("../export.ts"),
};

export const COUNTER_COMMANDS: readonly CommandSpec[] = [INFO, COUNTERS, EXPORT];
