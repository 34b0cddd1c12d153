// The command table. Its rows are grouped by subject under table/; each loads its code only when it runs.
import type { CommandSpec, OptionSpec } from "../command.ts";
import { CAPTURE_COMMANDS } from "./table/capture.ts";
import { CONTEXT } from "./table/context.ts";
import { COUNTER_COMMANDS } from "./table/counters.ts";
import { DECODE, DEMO } from "./table/decode.ts";
import { FLEET_COMMANDS } from "./table/fleet.ts";
import { FLOWS } from "./table/flows.ts";
import { COMPLETIONS, HELP } from "./table/help.ts";
import { OPERATOR_COMMANDS } from "./table/operator.ts";
import { PERF_COMMANDS } from "./table/perf.ts";
import { RDMA_COMMANDS } from "./table/rdma.ts";
import { VIEWER_COMMANDS } from "./table/viewer.ts";

export { BATCH } from "./table/rdma.ts";

export const SUMMARY = "Finds why RDMA fails on a Linux host, a fabric or the wire, live or from a file";

export const GLOBAL_OPTIONS: readonly OptionSpec[] = [
  { name: "help", short: "h", help: "Show help" },
  { name: "version", short: "V", help: "Show the version" },
];

export const COMMAND_GROUPS: readonly { title: string; commands: readonly CommandSpec[] }[] = [
  { title: "As in iproute2's rdma (any prefix will do)", commands: RDMA_COMMANDS },
  { title: "Traffic, owners and health", commands: [...COUNTER_COMMANDS, ...OPERATOR_COMMANDS, ...PERF_COMMANDS] },
  { title: "Captures", commands: [DECODE, FLOWS, CONTEXT, ...CAPTURE_COMMANDS, ...VIEWER_COMMANDS] },
  { title: "Many hosts, and other people", commands: FLEET_COMMANDS },
  { title: "Getting started", commands: [DEMO, COMPLETIONS, HELP] },
];

export const COMMANDS: readonly CommandSpec[] = COMMAND_GROUPS.flatMap(({ commands }) => commands);
