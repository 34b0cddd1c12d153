import { linkGrammar } from "../../src/ui/rdma/commands/link.ts";
import { rdmaCommand } from "../rdma/execute.ts";

export const run = rdmaCommand("link", linkGrammar);
