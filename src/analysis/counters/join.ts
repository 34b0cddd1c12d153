// Turns one port's raw readings into counters with meanings, and finds its standard totals.
import type { DriverTable } from "../../protocol/schema/counters/types.ts";
import type { ReadingList } from "../sampling/idle-counters.ts";
import { isAtCeiling } from "../sampling/plausibility.ts";
import type { Batch } from "./batch.ts";
import { layoutOf, type PortLayout, type Slot, type TrafficChoices } from "./layout.ts";
import { lazyCountersOf, LazyList, withCounters } from "./lazy-list.ts";
import { meaningOf, type PortTraits, provesExtended } from "./meanings.ts";
import { type Counter, DIRECTIONS, type PortSample, type Total } from "./types.ts";

const BYTES_PER_WORD: bigint = 4n;

function valueOf(batches: readonly Batch[], { batch, index }: Slot): bigint | undefined {
  return batches[batch].values[index];
}

function counterAt(position: number, batches: readonly Batch[], { slots }: PortLayout, traits: PortTraits): Counter {
  const slot = slots[position];
  const { id, group, name, netdev } = slot.key;
  const { values, errors, clock, maxAge, readTime } = batches[slot.batch];
  const value = values[slot.index];
  const { category, unit, meaning, bits, kind, side, fault } = slot.meaning ?? meaningOf(group, name, value, traits);
  const twin = slot.twin === undefined ? undefined : slots[slot.twin];
  return {
    id,
    group,
    name,
    value,
    error: errors?.get(slot.index),
    saturated: isAtCeiling({ kind, value, bits }),
    category,
    unit,
    meaning,
    bits,
    kind,
    clock,
    maxAge: group === "driver" ? maxAge : undefined,
    readTime,
    side,
    fault,
    netdev,
    supersededBy: twin && valueOf(batches, twin) !== undefined ? twin.key.id : undefined,
  };
}

/** One port's counters in one sample. */
export class CounterList extends LazyList<Counter> implements ReadingList {
  readonly layout: PortLayout;
  readonly #batches: readonly Batch[];

  constructor(batches: readonly Batch[], table: DriverTable | undefined) {
    const layout = layoutOf(batches, table);
    const extended = layout.widthWitnesses.some((slot) => provesExtended(slot.key.name, valueOf(batches, slot)));
    const traits = { table, extended };
    super(layout.slots.length, (position) => counterAt(position, batches, layout, traits));
    this.layout = layout;
    this.#batches = batches;
  }

  batchAt(position: number): number {
    return this.layout.slots[position].batch;
  }

  repeats(earlier: CounterList, positions: readonly number[]): boolean {
    if (earlier.layout !== this.layout) return false;
    const { slots } = this.layout;
    const [now, before] = [this.#batches, earlier.#batches];
    for (let i = 0; i < positions.length; i++) {
      const { batch, index } = slots[positions[i]];
      if (now[batch].values[index] !== before[batch].values[index]) return false;
    }
    return true;
  }
}

/** Undefined for a port that `joinCounters` did not make. */
export function counterListOf(port: PortSample): CounterList | undefined {
  return lazyCountersOf(port) as CounterList | undefined;
}

/** A count of words in bytes; any other count as it is. */
export function inBaseUnit(counter: Pick<Counter, "unit">, count: bigint): bigint {
  return counter.unit === "words" ? count * BYTES_PER_WORD : count;
}

/** Chooses by what the port has, not by what could be read just now, so that a total never jumps between sources. */
function totalOf(list: CounterList, choices: TrafficChoices): Total | undefined {
  const pma = choices.pma === undefined ? undefined : list.at(choices.pma);
  const parts = pma?.bits !== 64 && choices.driver ? choices.driver.map((at) => list.at(at)) : pma && [pma];
  if (!parts) return undefined;
  if (parts.some(({ value, saturated }) => value === undefined || saturated)) return { parts };
  return { value: parts.reduce((sum, part) => sum + inBaseUnit(part, part.value!), 0n), parts };
}

/** The netdev's count of flaps serves only where the driver has no working `link_downed`. */
function chooseFlapCounter(list: CounterList, table: DriverTable | undefined): void {
  if (list.layout.carrier === undefined) return;
  const carrier = list.at(list.layout.carrier);
  const own = list.layout.linkDowned.map((position) => list.at(position));
  const working = table?.lacksLinkDowned
    ? undefined
    : own.find(({ value, saturated }) => value !== undefined && !saturated);
  if (working) carrier.supersededBy = working.id;
  else if (carrier.value !== undefined) {
    // One that cannot be read is not hidden, so that the failure still shows.
    for (const counter of own) if (counter.value !== undefined) counter.supersededBy ??= carrier.id;
  }
}

/** Gives `port` its counters and its totals. */
export function joinCounters(
  port: Omit<PortSample, "counters">,
  batches: readonly Batch[],
  table?: DriverTable,
): PortSample {
  const list = new CounterList(batches, table);
  chooseFlapCounter(list, table);
  DIRECTIONS.forEach((direction, i) => {
    const total = totalOf(list, list.layout.traffic[i]);
    if (total) port.traffic[direction] = total;
  });
  return withCounters(port, list);
}
