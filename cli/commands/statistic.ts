import { statisticGrammar } from "../../src/rdma/commands/statistic.ts";
import { rdmaCommand } from "../rdma/execute.ts";

export const run = rdmaCommand("statistic", statisticGrammar);
