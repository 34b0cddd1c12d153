// Runs the commands that rdmamon shares with iproute2's `rdma`.
import { type Grammar, makePlan, type Plan, type Session } from "../../src/ui/rdma/plan.ts";
import { RowPrinter } from "../../src/ui/rdma/render.ts";
import type { Source } from "../../src/sources/source.ts";
import { type Invocation, usageError } from "../command.ts";
import { findCommand } from "../parse.ts";
import { withSource } from "../source.ts";

/** Loaded on demand, since node:fs takes long to load under Deno. */
const withNamespace: Session["withNamespace"] = async (name, use) =>
  (await import("../../src/sources/linux/namespace.ts")).withNamespace(name, use);

export function openSession({ options }: Invocation, source: Source): Session {
  return { source, details: options.count("details"), raw: options.has("raw"), withNamespace, namesSeen: new Map() };
}

async function show({ io, options }: Invocation, session: Session, plan: Plan & { kind: "show" }): Promise<void> {
  const style = { json: options.has("json"), pretty: options.has("pretty"), oneline: options.has("oneline") };
  const printer = new RowPrinter(style, (text) => io.stdout.write(text));
  try {
    await plan.run(session, (row) => printer.add(row));
  } catch (error) {
    // What the other devices gave stays whole, but a failure is never shown as an empty list.
    if (printer.count > 0) printer.end();
    throw error;
  }
  printer.end();
}

/** Lends a session. A batch lends the same one to all its commands. */
type Lender = (position: "start" | "end", use: (session: Session) => Promise<unknown>) => Promise<unknown>;

export async function execute(name: string, grammar: Grammar, invocation: Invocation, lend: Lender): Promise<void> {
  const { io, options, args, rest = [] } = invocation;
  const plan = makePlan(name, grammar, [...args, ...rest]);
  switch (plan.kind) {
    case "help":
      return io.stdout.write((await import("../help.ts")).help(findCommand(name)));
    case "show":
      return void await lend("end", (session) => show(invocation, session, plan));
    case "monitor": {
      const { printEvents } = await import("./events.ts");
      return void await lend("start", ({ source }) => printEvents(invocation, source));
    }
    case "change":
      if (options.has("from")) {
        const command = [name, ...args].join(" ");
        throw usageError(`\`${command}\` changes the system, which a capture cannot do. Leave out --from.`);
      }
      return void await lend("end", plan.run);
  }
}

/** The `run` of a command on its own. */
export function rdmaCommand(name: string, grammar: Grammar): (invocation: Invocation) => Promise<void> {
  return (invocation) =>
    execute(
      name,
      grammar,
      invocation,
      (position, use) => withSource(invocation, position, (source) => use(openSession(invocation, source))),
    );
}
