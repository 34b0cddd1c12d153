import { CaptureDecoder, type MessageFilter, type Totals } from "../protocol/core/capture-decoder.ts";
import { type FabricSummary, MadSummary } from "./mad-summary.ts";
import type { Message, NldevMessage } from "../protocol/messages.ts";
import { Format, IndexFlag } from "../protocol/schema/abi.ts";
import type { CaptureInput } from "./chunks.ts";
import { Counts } from "./counts.ts";
import { type NoteRecord, readCapture } from "./read.ts";
import { familyName, linkTypeName } from "./remarks.ts";

/** What `decode --summary -j` prints. Packets count the whole capture; the rest, what passed the filters. */
export interface Summary extends FabricSummary {
  /** The host that a recording is of. It is null if the capture names none, or several. */
  host: string | null;
  /** Every host that it names. */
  hosts: string[];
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
  /** A device has `host` where the capture holds several. */
  devices: { index: number; names: string[]; host?: string }[];
}

/** Keeps a hostile capture from filling memory with invented devices. */
const MAX_DEVICES = 1024, MAX_NAMES = 16, MAX_HOSTS = 4096;
/** A recording begins with this note. The others are passed over by their first bytes, without being parsed. */
const HOST_NOTE = /^\{"rdmamon":\s*\d+,\s*"host":/;
const HOST_NOTE_PREFIX_BYTES = 32;
const utf8 = new TextDecoder();

function hostnameIn({ json }: NoteRecord): string | undefined {
  if (!HOST_NOTE.test(utf8.decode(json.subarray(0, HOST_NOTE_PREFIX_BYTES)))) return undefined;
  try {
    const { hostname } = JSON.parse(utf8.decode(json)).host ?? {};
    return typeof hostname === "string" ? hostname : undefined;
  } catch {
    // A snap length has cut the note, and the summary names no host.
    return undefined;
  }
}

class NldevSummary {
  readonly commands = new Counts();
  readonly events = new Counts();
  readonly errors = new Counts();
  readonly hosts = new Set<string>();
  /** By host and index. */
  readonly devices = new Map<string, { index: number; names: Set<string>; host?: string }>();
  #host: string | undefined;

  addNote(note: NoteRecord): void {
    const host = hostnameIn(note);
    if (host === undefined) return;
    this.#host = host;
    if (this.hosts.size < MAX_HOSTS) this.hosts.add(host);
  }

  add({ command, direction, errno, errno_name, attributes: { dev_index, dev_name, event_type } }: NldevMessage): void {
    this.commands.add(command);
    if (errno) this.errors.add(errno_name ?? errno);
    if (direction === "event" && event_type !== undefined) this.events.add(event_type);
    if (direction === "request" || dev_index === undefined || dev_name === undefined) return;
    const key = `${dev_index} ${this.#host}`;
    if (!this.devices.has(key) && this.devices.size < MAX_DEVICES) {
      this.devices.set(key, { index: dev_index, names: new Set(), host: this.#host });
    }
    const names = this.devices.get(key)?.names;
    if (names && names.size < MAX_NAMES) names.add(dev_name);
  }
}

/** Reads a whole capture. If it is damaged, the summary covers what came before, and `failure` is the error. */
export async function summarize(
  input: CaptureInput,
  filter?: MessageFilter,
): Promise<{ summary: Summary; totals: Totals; failure?: unknown }> {
  const decoder = new CaptureDecoder(Format.Index, IndexFlag.WithoutTables | IndexFlag.WithNotes, filter);
  const nldev = new NldevSummary(), mads = new MadSummary(filter?.commands);
  let failure: unknown;
  try {
    for await (const batch of readCapture(input, decoder, () => decoder.records<Message | NoteRecord>())) {
      for (const message of batch) {
        if (message.protocol === "nldev") nldev.add(message);
        else if (message.protocol === "note") nldev.addNote(message);
        else if (message.protocol === "mad") mads.add(message);
      }
    }
  } catch (error) {
    failure = error;
  }
  const totals = decoder.totals();
  if (failure && totals.packets === 0) throw failure;
  const hosts = [...nldev.hosts];
  const summary: Summary = {
    host: hosts.length === 1 ? hosts[0] : null,
    hosts,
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
    devices: [...nldev.devices.values()].map(({ index, names, host }) => ({
      index,
      names: [...names],
      ...hosts.length > 1 && { host },
    })),
    ...mads.finish(totals),
  };
  return { summary, totals, failure };
}
