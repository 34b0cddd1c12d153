import { resourceGrammar } from "../../src/ui/rdma/commands/resource.ts";
import { rdmaCommand } from "../rdma/execute.ts";

export const run = rdmaCommand("resource", resourceGrammar);
