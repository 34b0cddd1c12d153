import { formatEvent } from "../../src/ui/rdma/commands/monitor.ts";
import type { Source } from "../../src/sources/source.ts";
import type { Invocation } from "../command.ts";
import { remark } from "../io.ts";

export async function printEvents({ io, options }: Invocation, source: Source): Promise<void> {
  const style = { json: options.has("json"), timestamp: options.has("timestamp") };
  for await (const event of source.events(io.interruption())) {
    if (event.kind !== "overflow") io.stdout.write(formatEvent(event, style));
    else remark(io, "The kernel dropped events. What changed meanwhile follows, marked as inferred.");
  }
}
