// Turns one port's raw readings into counters with meanings, and finds its standard totals.
import { clampCounter, wordsToBytes } from "../../protocol/core/counters.ts";
import { memoize } from "../../base/memoize.ts";
import { DRIVER_TABLES } from "../../protocol/schema/counters/drivers.ts";
import { EXTENDED_FILES, PMA_TRAFFIC } from "../../protocol/schema/counters/standard.ts";
import type { DriverTable } from "../../protocol/schema/counters/types.ts";
import { adapterMeaning, lookUp, meaningOf, provesExtended } from "./meanings.ts";
import { memoizeList } from "./memoize-list.ts";
import {
  type Counter,
  type Direction,
  DIRECTIONS,
  type Group,
  type Meaning,
  type PortSample,
  type Total,
} from "./types.ts";

/** What a counter is called. One object stands for it in every sample, so that lists of them compare quickly. */
export type CounterName = Pick<Counter, "id" | "group" | "name" | "netdev">;

export interface RawCounter extends Pick<Counter, "value" | "error" | "clock" | "maxAge" | "readTime"> {
  key: CounterName;
}

/** A counter's place among those of its port. */
interface Slot {
  key: CounterName;
  /** Its index among the raw readings. */
  source: number;
  /** Absent for a PMA counter, whose width depends on the values. */
  meaning?: Meaning;
  /** For a PMA counter, the index of a wider count of the same thing. */
  twin?: number;
}

/** All that follows from the names of a port's counters, which are the same from sample to sample. */
interface PortLayout {
  slots: Slot[];
  indexById: ReadonlyMap<string, number>;
}

type Find = (group: Group, name: string | undefined) => Counter | undefined;

const ALL_ONES: bigint = 2n ** 64n - 1n;
const GROUP_ORDER: Readonly<Record<Group, number>> = { pma: 0, pma_ext: 1, driver: 2, cm: 3, netdev: 4 };
const EXTENDED_NAMES: ReadonlyMap<string, string> = new Map(
  Object.entries(EXTENDED_FILES).map(([file, name]) => [name, file]),
);

const ceilingOf = memoize((bits: number): bigint => clampCounter(ALL_ONES, bits));

const keysOf = memoize((name: string): Record<Group, CounterName> => {
  const key = (group: Group): CounterName => ({ id: `${group}/${name}`, group, name, netdev: undefined });
  return { pma: key("pma"), pma_ext: key("pma_ext"), driver: key("driver"), cm: key("cm"), netdev: key("netdev") };
});

export function counterKey(group: Group, name: string): CounterName {
  return keysOf(name)[group];
}

function extendedTwin<Found>(name: string, find: (group: Group, name: string | undefined) => Found): Found {
  return find("pma_ext", EXTENDED_NAMES.get(name)) ?? find("pma_ext", name);
}

function layOut(keys: readonly CounterName[], table: DriverTable | undefined): PortLayout {
  // Of two readings of one counter, the later wins.
  const slots = [...new Map(keys.map((key, source): [string, Slot] => [key.id, { key, source }])).values()];
  // Beside sysfs's counters, netlink's take the order of the files that they stand in for.
  const isBesideSysfs = keys.some(({ group }) => group === "pma" || group === "cm");
  slots.sort(({ key: a }, { key: b }) => {
    if (a.group !== b.group) return GROUP_ORDER[a.group] - GROUP_ORDER[b.group];
    return isBesideSysfs && a.group === "driver" ? (a.name < b.name ? -1 : 1) : 0;
  });
  const indexById = new Map(slots.map(({ key }, index) => [key.id, index]));
  const indexOf = (group: Group, name: string | undefined): number | undefined =>
    name === undefined ? undefined : indexById.get(`${group}/${name}`);
  for (const slot of slots) {
    const { group, name, netdev } = slot.key;
    if (group === "pma") slot.twin = extendedTwin(name, indexOf) ?? indexOf("driver", lookUp(table?.twins, name));
    else {slot.meaning = netdev
        ? adapterMeaning(netdev.name)
        : meaningOf(group, name, undefined, { table, extended: false });}
  }
  return { slots, indexById };
}

const layoutsByTable: ReadonlyMap<DriverTable | undefined, (keys: readonly CounterName[]) => PortLayout> = new Map(
  [undefined, ...DRIVER_TABLES].map((
    table,
  ) => [table, memoizeList((keys: readonly CounterName[]) => layOut(keys, table))]),
);

/** A count of words in bytes; any other count as it is. */
export function inBaseUnit(counter: Pick<Counter, "unit">, count: bigint): bigint {
  return counter.unit === "words" ? wordsToBytes(count) : count;
}

/** Chooses by what the port has, not by what could be read just now, so that a total never jumps between sources. */
function totalOf(direction: Direction, find: Find, table?: DriverTable): Total | undefined {
  const pma = extendedTwin(PMA_TRAFFIC[direction], find) ?? find("pma", PMA_TRAFFIC[direction]);
  const driver = table?.traffic?.[direction]?.map((name) => find("driver", name));
  const parts = pma?.bits !== 64 && driver?.every((part) => part !== undefined) ? driver : pma && [pma];
  if (!parts) return undefined;
  if (parts.some(({ value, saturated }) => value === undefined || saturated)) return { parts };
  return { value: parts.reduce((sum, part) => sum + inBaseUnit(part, part.value!), 0n), parts };
}

/** The netdev's count of flaps serves only where the driver has no working `link_downed`. */
function chooseFlapCounter(find: Find, table: DriverTable | undefined): void {
  const carrier = find("netdev", "carrier_down_count");
  if (!carrier) return;
  const own = [find("driver", "link_downed"), find("pma", "link_downed")].filter((each) => each !== undefined);
  const working = table?.lacksLinkDowned
    ? undefined
    : own.find(({ value, saturated }) => value !== undefined && !saturated);
  if (working) carrier.supersededBy = working.id;
  else if (carrier.value !== undefined) {
    // One that cannot be read is not hidden, so that the failure still shows.
    for (const counter of own) if (counter.value !== undefined) counter.supersededBy ??= carrier.id;
  }
}

export function joinCounters(
  raw: readonly RawCounter[],
  table?: DriverTable,
): Pick<PortSample, "counters" | "traffic"> {
  const { slots, indexById } = layoutsByTable.get(table)!(raw.map(({ key }) => key));
  const extended = raw.some(({ key, value }) => key.group === "pma" && provesExtended(key.name, value));
  const traits = { table, extended };
  const counters = slots.map((slot): Counter => {
    const { id, group, name, netdev } = slot.key;
    const { value, error, clock, maxAge, readTime } = raw[slot.source];
    const { category, unit, meaning, bits, kind, side, fault } = slot.meaning ?? meaningOf(group, name, value, traits);
    const saturated = kind === "saturating" && value !== 0n && value === ceilingOf(bits);
    const twin = slot.twin === undefined ? undefined : slots[slot.twin];
    const supersededBy = twin && raw[twin.source].value !== undefined ? twin.key.id : undefined;
    return {
      id,
      group,
      name,
      value,
      error,
      saturated,
      category,
      unit,
      meaning,
      bits,
      kind,
      clock,
      maxAge,
      readTime,
      side,
      fault,
      netdev,
      supersededBy,
    };
  });
  const find: Find = (group, name) => {
    const index = name === undefined ? undefined : indexById.get(counterKey(group, name).id);
    return index === undefined ? undefined : counters[index];
  };
  chooseFlapCounter(find, table);
  const traffic: PortSample["traffic"] = {};
  for (const direction of DIRECTIONS) {
    const total = totalOf(direction, find, table);
    if (total) traffic[direction] = total;
  }
  return { counters, traffic };
}
