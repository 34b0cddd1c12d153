// Each command, and each of its options with its letter and whether it takes a value.
import { BATCH, COMMANDS, GLOBAL_OPTIONS } from "../../cli/commands/table.ts";

export function flags() {
  const rows = [...COMMANDS, BATCH, { name: "(any)", options: GLOBAL_OPTIONS }];
  return rows.flatMap(({ name: command, options }) => [
    command,
    ...options.map(({ name, value }) => `${command} --${name}${value ? " VALUE" : ""}`),
    ...options.filter(({ short }) => short).map(({ name, short }) => `${command} -${short} is --${name}`),
  ]);
}
