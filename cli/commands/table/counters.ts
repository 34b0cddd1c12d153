import type { CommandSpec } from "../../command.ts";

export const COUNTER_COMMANDS: readonly CommandSpec[] = [];
