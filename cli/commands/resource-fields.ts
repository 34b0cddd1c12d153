import { parseInterval } from "../../src/analysis/sampling/steps.ts";
import { resourceFieldsGrammar } from "../../src/ui/rdma/commands/resource-fields.ts";
import { makePlan } from "../../src/ui/rdma/plan.ts";
import { type Invocation, usageError } from "../command.ts";
import { contextPrinter, finishContexts } from "../contexts.ts";
import { findCommand } from "../parse.ts";
import { openSession } from "../rdma/execute.ts";
import { withSource } from "../source.ts";

export async function run(invocation: Invocation): Promise<number | void> {
  const { io, options, args, rest = [] } = invocation;
  if (options.has("interval") && options.has("from")) {
    throw usageError("--interval is for this host. In a capture, choose the two moments with --since and --at.");
  }
  const diffInterval = options.has("diff") ? parseInterval(options.value("interval")) : undefined;
  const printer = contextPrinter(invocation);
  const grammar = resourceFieldsGrammar(printer, { driver: options.value("driver"), diffInterval });
  const plan = makePlan("resource", grammar, [...args, ...rest]);
  if (plan.kind !== "show") return io.stdout.write((await import("../help.ts")).help(findCommand("resource")));
  return await withSource(invocation, options.has("diff") ? "start" : "end", async (source) => {
    try {
      await plan.run(openSession(invocation, source), () => {});
    } catch (error) {
      // What the other devices gave stays whole, but a failure is never shown as an empty list.
      if (printer.count > 0) printer.end();
      throw error;
    }
    return finishContexts(invocation, printer);
  });
}
