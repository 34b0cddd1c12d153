// What an extract is made of. Unlike a capture's entries, each item stands alone, so it can be dropped or rewritten.
import type { NetworkOutcome, NetworkQuestion } from "../network-questions.ts";
import type { Note } from "../recording/notes.ts";
import type { Entry } from "./entries.ts";
import type { Exchange } from "./pairing.ts";
import type { Playhead } from "./playhead.ts";
import type { DeviceEvent, HostInfo, Reading, Stamp, SysfsFiles, SysfsPart } from "../source.ts";

/** The members of a note that a replay turns into other items, or that the writer of an extract makes anew. */
const NOT_FACTS = [
  "host",
  "clock_offset",
  "again",
  "rises",
  "series",
  "sysfs",
  "network",
  "event",
  "unanswered",
  "sample",
] as const;

/** The members of a note that refer to no earlier packet. */
export type Facts = Omit<Note, (typeof NOT_FACTS)[number]>;

export type Item =
  & { stamp: Stamp }
  & (
    | { type: "host"; host: HostInfo }
    | { type: "exchange"; exchange: Exchange }
    | { type: "event"; event: DeviceEvent }
    | { type: "sysfs"; device: string; part: SysfsPart; reading: Reading<SysfsFiles> }
    | { type: "network"; question: NetworkQuestion; outcome: NetworkOutcome }
    | { type: "facts"; facts: Facts }
  );

export type ItemSink = (item: Item) => void;

function factsOf(note: Note): Facts {
  const facts = { ...note };
  for (const member of NOT_FACTS) delete facts[member];
  // A replay has made an entry of its own for it.
  delete facts.lost;
  return facts;
}

function itemsOfNote(head: Playhead, note: Note, stamp: Stamp): Item[] {
  const items: Item[] = [];
  if (note.host) items.push({ type: "host", stamp, host: note.host });
  const facts = factsOf(note);
  if (Object.keys(facts).length > 0) items.push({ type: "facts", stamp, facts });
  if (note.sysfs) {
    const { device, part } = note.sysfs;
    const reading = head.host.sysfs(device, part);
    if (reading) items.push({ type: "sysfs", stamp, device, part, reading });
  }
  const answer = note.network && head.host.network.answer(note.network);
  if (answer) items.push({ type: "network", ...answer });
  return items;
}

/** The items for an entry that `head` has just played. */
export function itemsOf(head: Playhead, entry: Entry): Item[] {
  const { stamp } = entry;
  switch (entry.type) {
    case "exchange":
      return [{ type: "exchange", stamp, exchange: entry.exchange }];
    case "event":
      return [{ type: "event", stamp, event: entry.event }];
    case "note":
      return itemsOfNote(head, entry.note, stamp);
    case "loss":
      return [{ type: "facts", stamp, facts: { lost: entry.loss } }];
    case "perf":
      return [];
  }
}
