import type { Invocation } from "../command.ts";
import { help } from "../help.ts";
import { findCommand } from "../parse.ts";

export function run({ io, args: [name] }: Invocation): void {
  io.stdout.write(help(name === undefined ? undefined : findCommand(name)));
}
