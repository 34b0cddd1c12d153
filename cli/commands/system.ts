import { systemGrammar } from "../../src/ui/rdma/commands/system.ts";
import { rdmaCommand } from "../rdma/execute.ts";

export const run = rdmaCommand("system", systemGrammar);
