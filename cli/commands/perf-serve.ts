import { runAgent } from "../../src/analysis/perf/serve.ts";
import { parseLocalPort } from "../../src/analysis/perf/target.ts";
import { printable } from "../../src/base/text/escape.ts";
import { openMadPort } from "../../src/sources/linux/umad.ts";
import { type Invocation, usageError } from "../command.ts";
import { remark } from "../io.ts";
import { withSource } from "../source.ts";
import { PERF } from "./table/perf.ts";

export function serve(invocation: Invocation): Promise<void> {
  const { io, options, args: [, word, ...others] } = invocation;
  if (word === undefined || others.length > 0) throw usageError("`perf serve` takes one DEV/PORT, such as rxe0/1.");
  const misplaced = PERF.options.find(({ name }) => name !== "sysfs" && options.has(name));
  if (misplaced) throw usageError(`--${misplaced.name} is for queries, and does not go with \`perf serve\`.`);
  const job = {
    local: parseLocalPort(word),
    openPort: openMadPort,
    interruption: () => io.interruption(),
    remark: (text: string) => remark(io, printable(text)),
  };
  return withSource(invocation, "end", (source) => runAgent(source, job));
}
