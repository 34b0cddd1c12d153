// Turns the rows of a note's `rises` back into the readings that they stand for.
import type { Note, Rise } from "../recording/notes.ts";
import { countsIn, MAX_SERIES, VERSION_WITH_RISES } from "../recording/series.ts";
import type { Exchange } from "./pairing.ts";

interface Series {
  /** The note that began it. */
  first: Note;
  names: string[];
  values: bigint[];
}

/** Tells from what is left of a note. */
export function mayHoldRises(json: Uint8Array): boolean {
  return new TextDecoder().decode(json).startsWith(`{"rdmamon":${VERSION_WITH_RISES}`);
}

function risen(value: bigint, rise: number): bigint {
  const sum = value + BigInt(rise);
  return sum < 0n ? 0n : sum;
}

/** The same exchange with higher counters. Undefined if it has another number of them. */
export function withRises(exchange: Exchange, rises: readonly number[]): Exchange | undefined {
  const [reply, ...others] = exchange.replies;
  if (reply?.stat_hwcounters?.length !== rises.length) return undefined;
  const stat_hwcounters = reply.stat_hwcounters.map((row, i) => {
    const value = row.stat_hwcounter_entry_value;
    if (rises[i] === 0 || value === undefined) return row;
    return { ...row, stat_hwcounter_entry_value: BigInt.asUintN(64, risen(value, rises[i])) };
  });
  return { ...exchange, replies: [{ ...reply, stat_hwcounters }, ...others] };
}

export class SeriesReader {
  /** The one that began longest ago comes first. */
  readonly #series = new Map<string, Series>();

  begin(name: string, first: Note): void {
    this.#series.delete(name);
    const counts = countsIn(first);
    if (counts) this.#series.set(name, { first, names: [...counts.keys()], values: [...counts.values()] });
    if (this.#series.size > 2 * MAX_SERIES) this.#series.delete(this.#series.keys().next().value!);
  }

  has(name: string): boolean {
    return this.#series.has(name);
  }

  /** The note that a row stands for. Undefined if the row does not fit its series. */
  next([name, , rises = [], took]: Rise): Note | undefined {
    const series = this.#series.get(name as string);
    if (series?.names.length !== rises.length) return undefined;
    const { first: { sysfs, network }, names, values } = series;
    let changed: Record<string, string> | undefined;
    for (const [i, rise] of rises.entries()) {
      if (rise === 0) continue;
      values[i] = risen(values[i], rise);
      (changed ??= {})[names[i]] = `${values[i]}`;
    }
    if (sysfs) return { sysfs: { device: sysfs.device, part: sysfs.part, took, changed } };
    return { network: { ...network!, changed: changed ?? {} } };
  }
}
