// The order, the meanings and the roles of a port's counters, as far as their names tell.
import { lookUp } from "../../base/look-up.ts";
import { DRIVER_TABLES } from "../../protocol/schema/counters/drivers.ts";
import { EXTENDED_FILES, PMA_TRAFFIC } from "../../protocol/schema/counters/standard.ts";
import type { DriverTable } from "../../protocol/schema/counters/types.ts";
import type { Batch, CounterName } from "./batch.ts";
import { adapterMeaning, meaningOf, provesExtended } from "./meanings.ts";
import { memoizeList } from "./memoize-list.ts";
import { type Direction, DIRECTIONS, type Group, type Meaning } from "./types.ts";

/** A counter's place among those of its port. */
export interface Slot {
  key: CounterName;
  /** Which batch has it, and where. */
  batch: number;
  index: number;
  /** Absent for a PMA counter, whose width depends on the values. */
  meaning?: Meaning;
  /** For a PMA counter, the index of a wider count of the same thing. */
  twin?: number;
}

/** The counters that can give a standard total, by their positions. */
export interface TrafficChoices {
  pma: number | undefined;
  driver: number[] | undefined;
}

/** All that follows from the names of a port's counters, which are the same from sample to sample. */
export interface PortLayout {
  slots: Slot[];
  indexById: ReadonlyMap<string, number>;
  /** In the order of `DIRECTIONS`. */
  traffic: TrafficChoices[];
  /** The PMA's counters whose names or values can show that it has extended counters. */
  widthWitnesses: Slot[];
  /** The positions of the netdev's count of flaps and of the adapter's own. */
  carrier: number | undefined;
  linkDowned: number[];
  /** The Ethernet adapters that it has counters of. */
  adapters: string[];
}

const ALL_ONES: bigint = 2n ** 64n - 1n;
const GROUP_ORDER: Readonly<Record<Group, number>> = { pma: 0, pma_ext: 1, driver: 2, cm: 3, netdev: 4 };
const EXTENDED_NAMES: ReadonlyMap<string, string> = new Map(
  Object.entries(EXTENDED_FILES).map(([file, name]) => [name, file]),
);

function extendedTwin<Found>(name: string, find: (group: Group, name: string | undefined) => Found): Found {
  return find("pma_ext", EXTENDED_NAMES.get(name)) ?? find("pma_ext", name);
}

function layOut(batches: readonly Batch["keys"][], table: DriverTable | undefined): PortLayout {
  const keys = batches.flat();
  const read = batches.flatMap((keys, batch) =>
    keys.map((key, index): Slot => ({ key, batch, index, meaning: undefined, twin: undefined }))
  );
  // Of two readings of one counter, the later wins.
  const slots = [...new Map(read.map((slot) => [slot.key.id, slot])).values()];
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
    else if (netdev) slot.meaning = adapterMeaning(netdev.name);
    else slot.meaning = meaningOf(group, name, undefined, { table, extended: false });
  }
  const choicesFor = (direction: Direction): TrafficChoices => {
    const driver = table?.traffic?.[direction]?.map((name) => indexOf("driver", name));
    return {
      pma: extendedTwin(PMA_TRAFFIC[direction], indexOf) ?? indexOf("pma", PMA_TRAFFIC[direction]),
      driver: driver?.every((index) => index !== undefined) ? driver : undefined,
    };
  };
  return {
    slots,
    indexById,
    traffic: DIRECTIONS.map(choicesFor),
    widthWitnesses: slots.filter(({ key }) => key.group === "pma" && provesExtended(key.name, ALL_ONES)),
    carrier: indexOf("netdev", "carrier_down_count"),
    linkDowned: [indexOf("driver", "link_downed"), indexOf("pma", "link_downed")].filter((each) => each !== undefined),
    adapters: [...new Set(keys.flatMap(({ netdev }) => netdev?.adapter ?? []))],
  };
}

const layoutsByTable: ReadonlyMap<DriverTable | undefined, (batches: readonly Batch["keys"][]) => PortLayout> = new Map(
  [undefined, ...DRIVER_TABLES].map((table) => [table, memoizeList((batches) => layOut(batches, table))]),
);

export function layoutOf(batches: readonly Batch[], table: DriverTable | undefined): PortLayout {
  return layoutsByTable.get(table)!(batches.map(({ keys }) => keys));
}
