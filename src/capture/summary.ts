import { CaptureDecoder, type MessageFilter, type Totals } from "../protocol/core/capture-decoder.ts";
import { type FabricSummary, MadSummary } from "./mad-summary.ts";
import type { Message, NldevMessage } from "../protocol/messages.ts";
import { Format, IndexFlag } from "../protocol/schema/abi.ts";
import type { CaptureInput } from "./chunks.ts";
import { Counts } from "./counts.ts";
import { readCapture } from "./read.ts";
import { familyName, linkTypeName } from "./remarks.ts";

/** What `decode --summary -j` prints. Packets count the whole capture; the rest, what passed the filters. */
export interface Summary extends FabricSummary {
  packets: number;
  messages: number;
  malformed: number;
  first: string | null;
  last: string | null;
  link_types: { link_type: number; name: string; packets: number }[];
  netlink_families: { family: number; name: string; packets: number }[];
  /** Messages by nldev command. */
  commands: Record<string, number>;
  events: Record<string, number>;
  /** The kernel's refusals, by error. */
  errors: Record<string, number>;
  devices: { index: number; names: string[] }[];
}

/** Keeps a hostile capture from filling memory with invented devices. */
const MOST_DEVICES = 1024, MOST_NAMES = 16;

class NldevSummary {
  readonly commands = new Counts();
  readonly events = new Counts();
  readonly errors = new Counts();
  readonly devices = new Map<number, Set<string>>();

  add({ command, direction, errno, errno_name, attributes: { dev_index, dev_name, event_type } }: NldevMessage): void {
    this.commands.add(command);
    if (errno) this.errors.add(errno_name ?? errno);
    if (direction === "event" && event_type !== undefined) this.events.add(event_type);
    if (direction === "request" || dev_index === undefined || dev_name === undefined) return;
    if (!this.devices.has(dev_index) && this.devices.size < MOST_DEVICES) this.devices.set(dev_index, new Set());
    const names = this.devices.get(dev_index);
    if (names && names.size < MOST_NAMES) names.add(dev_name);
  }
}

/** Reads a whole capture. If it is damaged, the summary covers what came before, and `failure` is the error. */
export async function summarize(
  input: CaptureInput,
  filter?: MessageFilter,
): Promise<{ summary: Summary; totals: Totals; failure?: unknown }> {
  const decoder = new CaptureDecoder(Format.Index, IndexFlag.WithoutTables, filter);
  const nldev = new NldevSummary(), mads = new MadSummary(filter?.commands);
  let failure: unknown;
  try {
    for await (const batch of readCapture(input, decoder, () => decoder.records<Message>())) {
      for (const message of batch) {
        if (message.protocol === "nldev") nldev.add(message);
        else if (message.protocol === "mad") mads.add(message);
      }
    }
  } catch (error) {
    failure = error;
  }
  const totals = decoder.totals();
  if (failure && totals.packets === 0) throw failure;
  const summary: Summary = {
    packets: totals.packets,
    messages: totals.shown,
    malformed: totals.malformed,
    first: totals.first,
    last: totals.last,
    link_types: totals.link_types.map(({ id, packets }) => ({ link_type: id, name: linkTypeName(id), packets })),
    netlink_families: totals.families.map(({ id, packets }) => ({ family: id, name: familyName(id), packets })),
    commands: nldev.commands.toRecord(),
    events: nldev.events.toRecord(),
    errors: nldev.errors.toRecord(),
    devices: [...nldev.devices].map(([index, names]) => ({ index, names: [...names] })),
    ...mads.finish(totals),
  };
  return { summary, totals, failure };
}
