import { RdmamonError } from "../../src/base/errors.ts";
import { type BatchLine, readBatch } from "../../src/ui/rdma/batch.ts";
import { GRAMMARS } from "../../src/ui/rdma/commands/all.ts";
import type { Session } from "../../src/ui/rdma/plan.ts";
import { type Invocation, usageError } from "../command.ts";
import { help } from "../help.ts";
import { openInput } from "../input.ts";
import { findCommand } from "../parse.ts";
import { report } from "../report.ts";
import { withSource } from "../source.ts";
import { execute, openSession } from "./execute.ts";

async function runLine(invocation: Invocation, session: Session, line: BatchLine): Promise<void> {
  const [word, ...args] = line.words();
  const option = [word, ...args].find((text) => /^--?[a-z]/i.test(text));
  if (option) throw usageError(`${option} is an option. Give it on the command line, for the whole batch.`);
  const { name } = findCommand(word);
  if (name === "help") return invocation.io.stdout.write(help(undefined));
  if (!(name in GRAMMARS)) {
    throw usageError(`\`${name}\` cannot run in a batch. These can: ${Object.keys(GRAMMARS).join(", ")}.`);
  }
  await execute(name, GRAMMARS[name], { ...invocation, args }, (position, use) => {
    if (position === "end" || !session.source.ends) return use(session);
    throw usageError("A batch reads a capture at one moment, which has no events. Run `monitor` on its own.");
  });
}

/** `rdmamon -b FILE`. */
export async function run(invocation: Invocation): Promise<number> {
  const { io, options } = invocation, path = options.value("batch")!;
  if (path === "-" && options.value("from") === "-") {
    throw usageError("Standard input cannot hold both the batch and the capture. Name a file for one of them.");
  }
  let code = 0;
  await withSource(invocation, "end", async (source) => {
    const session = openSession(invocation, source);
    for await (const line of readBatch(openInput(io, path))) {
      try {
        await runLine(invocation, session, line);
      } catch (error) {
        if (!(error instanceof RdmamonError)) throw error;
        report(io, error, `${path === "-" ? "standard input" : path}:${line.number}: `);
        code = 1;
        if (!options.has("force")) return;
      }
    }
  });
  return code;
}
