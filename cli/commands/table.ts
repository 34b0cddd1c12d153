// The command table. Its rows are grouped by subject under table/; each loads its code only when it runs.
import type { CommandSpec, OptionSpec } from "../command.ts";
import { CAPTURE_COMMANDS } from "./table/capture.ts";
import { COUNTER_COMMANDS } from "./table/counters.ts";
import { DECODE, DEMO } from "./table/decode.ts";
import { OPERATOR_COMMANDS } from "./table/operator.ts";
import { PERF_COMMANDS } from "./table/perf.ts";
import { RDMA_COMMANDS } from "./table/rdma.ts";
import { VIEWER_COMMANDS } from "./table/viewer.ts";

export const GLOBAL_OPTIONS: readonly OptionSpec[] = [{ name: "help", short: "h", help: "Show this help" }];

export const COMMANDS: readonly CommandSpec[] = [
  ...RDMA_COMMANDS,
  ...COUNTER_COMMANDS,
  ...OPERATOR_COMMANDS,
  ...PERF_COMMANDS,
  DECODE,
  ...CAPTURE_COMMANDS,
  ...VIEWER_COMMANDS,
  DEMO,
];
