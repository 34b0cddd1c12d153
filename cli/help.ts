import type { CommandSpec } from "./command.ts";
import { COMMANDS } from "./commands/table.ts";

export function help(command: CommandSpec | undefined): string {
  const lines = command?.usage.map((form) => `rdmamon ${form}`) ??
    COMMANDS.map(({ name, summary }) => `${name.padEnd(12)} ${summary}`);
  return `${lines.join("\n")}\n`;
}
