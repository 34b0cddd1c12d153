import { formatMoment } from "../../src/analysis/health/finding.ts";
import { Lister, type Listing } from "../../src/analysis/processes/listing.ts";
import { formatConnections, formatOwners } from "../../src/ui/processes/text.ts";
import { printable } from "../../src/base/text/escape.ts";
import { toJson } from "../../src/base/text/json.ts";
import { formatTime } from "../../src/base/time.ts";
import type { Invocation, Options } from "../command.ts";
import { remark } from "../io.ts";
import { withSource } from "../source.ts";
import { chosenDevices, pacing, refuseArguments } from "../watching.ts";

function format(options: Options, { time, owners, devices }: Listing, isFirst: boolean): string {
  if (options.has("json")) return `${toJson({ time: formatTime(time), owners }, options.has("pretty") ? 2 : 0)}\n`;
  if (owners.length === 0) return devices.length > 0 ? "Nothing holds an RDMA resource.\n" : "";
  return options.has("connections") ? formatConnections(owners) : formatOwners(owners, isFirst);
}

export async function run(invocation: Invocation): Promise<void> {
  const { io, options } = invocation, { seconds, count } = pacing(options);
  const repeats = options.has("interval") || options.has("count");
  refuseArguments("ps", invocation);
  await withSource(invocation, repeats || options.has("since") ? "start" : "end", async (source) => {
    const wants = await chosenDevices(source, options), lister = new Lister(), said = new Set<string>();
    const list = async (): Promise<Listing> =>
      lister.list(source, (await source.devices()).filter(({ name, index }) => wants(name, index)));
    let printed = 0;
    const print = (listing: Listing): void => {
      const heading = repeats && !options.has("json")
        ? `${printed > 0 ? "\n" : ""}${formatMoment(listing.time)}\n`
        : "";
      io.stdout.write(heading + format(options, listing, printed++ === 0));
      for (const problem of listing.problems) if (said.size < said.add(problem).size) remark(io, printable(problem));
    };

    let listing = await list();
    if (repeats || options.has("since")) {
      const signal = io.interruption();
      if (listing.failure && !source.ends) throw listing.failure;
      while (printed < count && await source.advance(seconds, signal)) {
        listing = await list();
        if (repeats && (!listing.failure || printed > 0)) print(listing);
      }
    }
    if (printed > 0) return;
    if (listing.failure) throw listing.failure;
    print(listing);
  });
}
