// What `context` and `resource show -r --fields` share.
import { ContextPrinter } from "../src/ui/contexts/printer.ts";
import { plural } from "../src/base/text/plural.ts";
import type { Invocation } from "./command.ts";
import { remark } from "./io.ts";

export function contextPrinter({ io, options }: Invocation): ContextPrinter {
  const style = { json: options.has("json"), pretty: options.has("pretty"), showsAll: options.has("details") };
  return new ContextPrinter(style, (text) => io.stdout.write(text));
}

/** Ends the output, and returns the exit code. */
export function finishContexts({ io }: Invocation, printer: ContextPrinter): number {
  printer.end();
  if (printer.undecoded === 0) return 0;
  remark(io, `${plural(printer.undecoded, "context")} could not be decoded. The output says why.`);
  return 1;
}
