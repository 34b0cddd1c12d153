// How a compressed recording keeps a reading in which only counters have moved. docs/captures.md describes it.
import { networkKey } from "../network-questions.ts";
import type { Note, Rise } from "./notes.ts";

/** The version of a recording that has `series` and `rises`. */
export const VERSION_WITH_RISES = 2;
/** A writer forgets all its series when it has this many, as when devices come and go. A reader keeps more. */
export const MAX_SERIES = 4096;

const MAX_RISE = 10n ** 15n - 1n;
/** Only such a text is the same again after it has been a number. */
const DECIMAL = /^(0|[1-9]\d{0,19})$/;

export type Counts = Map<string, bigint>;

/** Undefined unless every rise is exact in JSON. */
export function risesBetween(old: readonly bigint[], now: readonly bigint[]): number[] | undefined {
  const rises = now.map((value, i) => value - old[i]);
  return rises.every((rise) => -MAX_RISE <= rise && rise <= MAX_RISE) ? rises.map(Number) : undefined;
}

/** The values that a note changes. Undefined if it does more than change numbers. */
export function countsIn({ sysfs, network }: Note): Counts | undefined {
  if (sysfs ? sysfs.files || sysfs.removed : !network?.changed || network.error) return undefined;
  const counts: Counts = new Map();
  for (const [name, text] of Object.entries((sysfs ?? network)!.changed ?? {})) {
    if (typeof text !== "string" || !DECIMAL.test(text)) return undefined;
    counts.set(name, BigInt(text));
  }
  return counts;
}

function seriesOf({ sysfs, network }: Note): string | undefined {
  if (sysfs) return `${sysfs.part} ${sysfs.device}`;
  return network?.topic === "counters" ? `network ${networkKey(network).trimEnd()}` : undefined;
}

/** Remembers the counters that have moved in each kind of reading. */
export class SeriesWriter {
  readonly #series = new Map<string, Counts>();

  /** What to write for `note`: a row of `rises`, whose age is still to be set, or else a note. */
  shorten(note: Note): Rise | Note {
    const series = seriesOf(note);
    if (series === undefined) return note;
    const changes = countsIn(note), old = this.#series.get(series);
    if (!changes) {
      this.#series.delete(series);
      return note;
    }
    // A counter that pauses stays in the series, or one that moves now and then would start it anew each time.
    const counts = new Map([...old ?? [], ...changes]);
    if (!old && this.#series.size >= MAX_SERIES) this.#series.clear();
    this.#series.set(series, counts);
    const rises = old?.size === counts.size && risesBetween([...old.values()], [...counts.values()]);
    const took = note.sysfs?.took;
    if (rises) return took === undefined ? [series, 0, rises] : [series, 0, rises, took];
    const changed = Object.fromEntries([...counts].map(([name, count]) => [name, `${count}`]));
    // A reader takes the order from the note, where an object has put any name that is a number first.
    this.#series.set(series, new Map(Object.keys(changed).map((name) => [name, counts.get(name)!])));
    if (note.sysfs) return { sysfs: { ...note.sysfs, changed }, series };
    return { network: { ...note.network!, changed }, series };
  }
}
