import { monitorGrammar } from "../../src/ui/rdma/commands/monitor.ts";
import { rdmaCommand } from "../rdma/execute.ts";

export const run = rdmaCommand("monitor", monitorGrammar);
