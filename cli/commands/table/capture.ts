import type { CommandSpec } from "../../command.ts";

export const CAPTURE_COMMANDS: readonly CommandSpec[] = [];
