import { lookUp } from "../../base/look-up.ts";
import { memoize } from "../../base/memoize.ts";
import { DRIVER_TABLES } from "../../protocol/schema/counters/drivers.ts";
import { CARRIER_DOWN_COUNT, NETDEV_CATEGORIES, NETDEV_UNITS } from "../../protocol/schema/counters/netdev.ts";
import { NETDEV_COUNTERS, type NetdevCounterName } from "../../protocol/schema/netdev-counters.ts";
import { CM_ROWS, EXTENDED_FILES, PMA_ROWS, PMA_TRAFFIC } from "../../protocol/schema/counters/standard.ts";
import {
  CATEGORIES,
  type Category,
  type CounterDefinition,
  type DriverTable,
} from "../../protocol/schema/counters/types.ts";
import type { Group, Meaning } from "./types.ts";

const UNKNOWN: Meaning = { category: "other", unit: "unknown", bits: 64, kind: "wrapping" };
const EXTENSIBLE: ReadonlySet<string> = new Set(Object.values(PMA_TRAFFIC));

/** Lower is more serious. */
export function severityOf(category: Category): number {
  return CATEGORIES.indexOf(category);
}

const TROUBLES: ReadonlySet<Category> = new Set(CATEGORIES.slice(0, severityOf("congestion") + 1));

/** Whether a rise is bad news: an error of any kind, or congestion. */
export function isTrouble(category: Category): boolean {
  return TROUBLES.has(category);
}

const tablesWith = memoize((name: string): DriverTable[] =>
  DRIVER_TABLES.filter(({ rows }) => Object.hasOwn(rows, name))
);

/** A device's name does not tell its driver, and netlink does not either: take the tables that know most names. */
export function driverTablesFor(names: readonly string[]): DriverTable[] {
  const tablesOfNames = names.map(tablesWith);
  const known = DRIVER_TABLES.map((table) => tablesOfNames.filter((tables) => tables.includes(table)).length);
  const most = Math.max(...known);
  return most > names.length / 2 ? DRIVER_TABLES.filter((_, index) => known[index] === most) : [];
}

/** Drivers share some names. Of tables that know equally many, that of the driver which sysfs names wins. */
export function chooseTable(tables: readonly DriverTable[], pciDriver: string | undefined): DriverTable | undefined {
  return tables.find(({ driver, pciDrivers = [driver] }) => pciDrivers.includes(pciDriver ?? "")) ?? tables[0];
}

function fromDefinition(
  [category, unit, meaning, , traits]: CounterDefinition,
  bits: number,
  kind: Meaning["kind"],
): Meaning {
  return {
    category,
    unit,
    meaning,
    bits,
    kind: unit === "level" ? "gauge" : kind,
    side: traits?.side,
    fault: traits?.fault,
  };
}

function driverMeaning(name: string, table: DriverTable | undefined): Meaning {
  const own = lookUp(table?.rows, name);
  if (own) return fromDefinition(own, own[3] ?? table!.bits, "wrapping");
  // Drivers borrow each other's names, but not their widths.
  const borrowed = tablesWith(name)[0]?.rows[name];
  return borrowed ? fromDefinition(borrowed, 64, "wrapping") : UNKNOWN;
}

export function adapterMeaning(name: NetdevCounterName): Meaning {
  const spec = lookUp(NETDEV_COUNTERS, name);
  if (!spec) return UNKNOWN;
  const side = name.startsWith("rx_") ? "receiver" : undefined;
  return {
    category: NETDEV_CATEGORIES[name],
    unit: NETDEV_UNITS[spec.unit],
    meaning: spec.meaning,
    bits: 64,
    kind: "wrapping",
    side,
  };
}

export interface PortTraits {
  table?: DriverTable;
  /** Its PMA data and packet counters are known to have 64 bits. */
  extended: boolean;
}

/** Only the files that come with extended counters, or a value past 32 bits, prove the width. */
export function provesExtended(name: string, value: bigint | undefined): boolean {
  return name.startsWith("unicast_") || (EXTENSIBLE.has(name) && value !== undefined && value > 0xffff_ffffn);
}

/** Each meaning that a PMA counter can have, or null for a name that the PMA does not have. */
const pmaMeanings = memoize((name: string) => {
  const row = lookUp(PMA_ROWS, lookUp(EXTENDED_FILES, name) ?? name);
  if (!row) return null;
  const byKind = (bits: number) => (
    { wrapping: fromDefinition(row, bits, "wrapping"), saturating: fromDefinition(row, bits, "saturating") }
  );
  const narrowMax = 2n ** BigInt(row[3]!) - 1n;
  return { narrow: byKind(row[3]!), wide: byKind(64), narrowMax, isExtensible: EXTENSIBLE.has(name) };
});

export function meaningOf(group: Group, name: string, value: bigint | undefined, traits: PortTraits): Meaning {
  if (group === "driver") return driverMeaning(name, traits.table);
  if (group === "netdev") return fromDefinition(CARRIER_DOWN_COUNT, CARRIER_DOWN_COUNT[3]!, "wrapping");
  if (group === "cm") {
    const row = lookUp(CM_ROWS, name);
    return row ? fromDefinition(row, 64, "wrapping") : UNKNOWN;
  }
  const pma = pmaMeanings(name);
  if (!pma) return UNKNOWN;
  const outgrewIt = value !== undefined && value > pma.narrowMax;
  const isWide = group === "pma_ext" || outgrewIt || (traits.extended && pma.isExtensible);
  return (isWide ? pma.wide : pma.narrow)[traits.table?.pmaWraps ? "wrapping" : "saturating"];
}
