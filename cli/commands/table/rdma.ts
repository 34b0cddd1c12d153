import type { CommandSpec } from "../../command.ts";

export const RDMA_COMMANDS: readonly CommandSpec[] = [];
