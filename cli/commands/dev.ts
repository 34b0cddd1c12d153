import { devGrammar } from "../../src/ui/rdma/commands/dev.ts";
import { rdmaCommand } from "../rdma/execute.ts";

export const run = rdmaCommand("dev", devGrammar);
