import { statisticGrammar } from "../../src/ui/rdma/commands/statistic.ts";
import { rdmaCommand } from "../rdma/execute.ts";

export const run = rdmaCommand("statistic", statisticGrammar);
