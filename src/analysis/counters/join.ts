// Turns one port's raw readings into counters with meanings, and finds its standard totals.
import { clampCounter, wordsToBytes } from "../../protocol/core/counters.ts";
import { memoize } from "../../base/memoize.ts";
import { EXTENDED_FILES, PMA_TRAFFIC } from "../../protocol/schema/counters/standard.ts";
import type { DriverTable } from "../../protocol/schema/counters/types.ts";
import { adapterMeaning, lookUp, meaningOf, provesExtended } from "./meanings.ts";
import { type Counter, type Direction, DIRECTIONS, type PortSample, type Total } from "./types.ts";

export type RawCounter = Pick<
  Counter,
  "group" | "name" | "value" | "error" | "clock" | "maxAge" | "readTime" | "netdev"
>;

type ById = ReadonlyMap<string, Counter>;

const ALL_ONES: bigint = 2n ** 64n - 1n;
const GROUP_ORDER: Readonly<Record<Counter["group"], number>> = { pma: 0, pma_ext: 1, driver: 2, cm: 3, netdev: 4 };
const EXTENDED_NAMES: ReadonlyMap<string, string> = new Map(
  Object.entries(EXTENDED_FILES).map(([file, name]) => [name, file]),
);

const ceilingOf = memoize((bits: number): bigint => clampCounter(ALL_ONES, bits));

/** A name's ID in each group. A string that was used before is much quicker to look up than a new one. */
const idsOf = memoize((name: string): Record<Counter["group"], string> => (
  {
    pma: `pma/${name}`,
    pma_ext: `pma_ext/${name}`,
    driver: `driver/${name}`,
    cm: `cm/${name}`,
    netdev: `netdev/${name}`,
  }
));

function find(byId: ById, group: Counter["group"], name: string | undefined): Counter | undefined {
  return name === undefined ? undefined : byId.get(idsOf(name)[group]);
}

function extendedTwin(name: string, byId: ById): Counter | undefined {
  return find(byId, "pma_ext", EXTENDED_NAMES.get(name)) ?? find(byId, "pma_ext", name);
}

/** A count of words in bytes; any other count as it is. */
export function inBaseUnit(counter: Pick<Counter, "unit">, count: bigint): bigint {
  return counter.unit === "words" ? wordsToBytes(count) : count;
}

/** Chooses by what the port has, not by what could be read just now, so that a total never jumps between sources. */
function totalOf(direction: Direction, byId: ById, table?: DriverTable): Total | undefined {
  const pma = extendedTwin(PMA_TRAFFIC[direction], byId) ?? find(byId, "pma", PMA_TRAFFIC[direction]);
  const driver = table?.traffic?.[direction]?.map((name) => find(byId, "driver", name));
  const parts = pma?.bits !== 64 && driver?.every((part) => part !== undefined) ? driver : pma && [pma];
  if (!parts) return undefined;
  if (parts.some(({ value, saturated }) => value === undefined || saturated)) return { parts };
  return { value: parts.reduce((sum, part) => sum + inBaseUnit(part, part.value!), 0n), parts };
}

/** The netdev's count of flaps serves only where the driver has no working `link_downed`. */
function chooseFlapCounter(byId: ById, table: DriverTable | undefined): void {
  const carrier = find(byId, "netdev", "carrier_down_count");
  if (!carrier) return;
  const own = [find(byId, "driver", "link_downed"), find(byId, "pma", "link_downed")].filter((each) =>
    each !== undefined
  );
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
  const traits = {
    table,
    extended: raw.some(({ group, name, value }) => group === "pma" && provesExtended(name, value)),
  };
  const byId = new Map<string, Counter>();
  for (const { group, name, value, error, clock, maxAge, readTime, netdev } of raw) {
    const id = idsOf(name)[group];
    const { category, unit, meaning, bits, kind, side, fault } = netdev
      ? adapterMeaning(netdev.name)
      : meaningOf(group, name, value, traits);
    const saturated = kind === "saturating" && value === ceilingOf(bits);
    byId.set(id, {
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
      supersededBy: undefined,
    });
  }
  const counters = [...byId.values()].sort((a, b) => GROUP_ORDER[a.group] - GROUP_ORDER[b.group]);
  for (const counter of counters) {
    if (counter.group !== "pma") continue;
    const twin = extendedTwin(counter.name, byId) ?? find(byId, "driver", lookUp(table?.twins, counter.name));
    if (twin?.value !== undefined) counter.supersededBy = twin.id;
  }
  chooseFlapCounter(byId, table);
  const traffic: PortSample["traffic"] = {};
  for (const direction of DIRECTIONS) {
    const total = totalOf(direction, byId, table);
    if (total) traffic[direction] = total;
  }
  return { counters, traffic };
}
