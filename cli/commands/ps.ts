import type { Listing } from "../../src/analysis/processes/listing.ts";
import { listOwners, watchOwners } from "../../src/analysis/processes/measure.ts";
import { formatConnections, formatOwners } from "../../src/ui/processes/text.ts";
import { printable } from "../../src/base/text/escape.ts";
import { toJson } from "../../src/base/text/json.ts";
import { formatTime, formatToSecond } from "../../src/base/time.ts";
import type { Invocation, Options } from "../command.ts";
import { remark } from "../io.ts";
import { withSource } from "../source.ts";
import { chosenDevices, pacing, refuseArguments } from "../watching.ts";

function format(options: Options, { time, owners, devices }: Listing, isFirst: boolean): string {
  if (options.has("json")) return `${toJson({ time: formatTime(time), owners }, options.has("pretty") ? 2 : 0)}\n`;
  if (owners.length === 0) return devices.length > 0 ? "Nothing holds an RDMA resource.\n" : "";
  return options.has("connections") ? formatConnections(owners) : formatOwners(owners, isFirst);
}

function printer({ io, options }: Invocation, withHeadings: boolean): (listing: Listing) => void {
  const reported = new Set<string>();
  let isFirst = true;
  return (listing) => {
    const heading = withHeadings ? `${isFirst ? "" : "\n"}${formatToSecond(listing.time)}\n` : "";
    io.stdout.write(heading + format(options, listing, isFirst));
    isFirst = false;
    for (const problem of listing.problems) {
      if (!reported.has(problem)) remark(io, printable(problem));
      reported.add(problem);
    }
  };
}

export async function run(invocation: Invocation): Promise<void> {
  const { io, options } = invocation;
  const { seconds: interval, count } = pacing(options);
  const repeats = options.has("interval") || options.has("count");
  const watches = repeats || options.has("since");
  const print = printer(invocation, repeats && !options.has("json"));
  refuseArguments("ps", invocation);
  await withSource(invocation, watches ? "start" : "end", async (source) => {
    const wants = await chosenDevices(source, options);
    const schedule = watches ? { interval, count, signal: io.interruption() } : { interval, count: 0 };
    const readsContexts = options.has("connections");
    if (!repeats) return print(await listOwners(source, wants, schedule, readsContexts));
    for await (const listing of watchOwners(source, wants, schedule, readsContexts)) print(listing);
  });
}
