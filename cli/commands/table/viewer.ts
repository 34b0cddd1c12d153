import type { CommandSpec } from "../../command.ts";

export const VIEWER_COMMANDS: readonly CommandSpec[] = [];
