import type { CommandSpec } from "../../command.ts";

export const OPERATOR_COMMANDS: readonly CommandSpec[] = [];
