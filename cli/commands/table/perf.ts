import type { CommandSpec } from "../../command.ts";

export const PERF_COMMANDS: readonly CommandSpec[] = [];
