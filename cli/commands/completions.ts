import { didYouMean } from "../../src/base/text/suggest.ts";
import { type Invocation, usageError } from "../command.ts";
import { SCRIPTS } from "../completion/scripts.ts";

export function run({ io, args }: Invocation): void {
  const shell = args.join(" ").toLowerCase(), shells = Object.keys(SCRIPTS);
  if (!shells.includes(shell)) {
    throw usageError(`\`completions\` takes one of ${shells.join(", ")}.${didYouMean(shell, shells)}`);
  }
  io.stdout.write(SCRIPTS[shell]);
}
