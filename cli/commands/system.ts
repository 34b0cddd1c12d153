import { systemGrammar } from "../../src/rdma/commands/system.ts";
import { rdmaCommand } from "../rdma/execute.ts";

export const run = rdmaCommand("system", systemGrammar);
