// The resources that a capture shows at one moment.
import { attempt } from "../../../analysis/counters/device.ts";
import { driverOfDevice } from "../../../analysis/contexts/driver.ts";
import { RdmamonError } from "../../../base/errors.ts";
import type { NldevAttributes } from "../../../protocol/generated/nldev.ts";
import { type Owner, ownerFinder } from "../../../analysis/processes/owners.ts";
import { readProcesses } from "../../../analysis/processes/read.ts";
import type { Device, ProcessInfo, Reading, ResourceKind, ResourceQuery, Source } from "../../../sources/source.ts";
import { explain } from "../rpc.ts";
import { RESOURCE_TABLES, type ResourceTableName } from "./kinds.ts";
import type { SingleGet } from "./single-gets.ts";

export interface Resource {
  kind: ResourceTableName;
  device: Device;
  attributes: NldevAttributes;
  owner: Owner;
  processes: ReadonlyMap<number, ProcessInfo>;
  /** Chooses the layout of a raw context. */
  driver: string | undefined;
}

export interface Dump {
  resources: Resource[];
  /** When the newest of its parts was read; undefined if the capture has none. */
  time?: number;
  /** A sentence for each device that the capture dumped only in part, or not at all. */
  gaps: string[];
  /** The kernel's errors. */
  refusals: string[];
}

async function tryQuery(
  source: Source,
  kind: ResourceKind,
  device: Device,
  query: ResourceQuery,
): Promise<Reading<NldevAttributes[]> | RdmamonError> {
  try {
    return await source.resources(kind, device, query);
  } catch (error) {
    if (error instanceof RdmamonError) return error;
    throw error;
  }
}

/** The whole device if the capture has that, else whichever ports or single resources it asked about. */
async function readKind(
  source: Source,
  kind: ResourceTableName,
  device: Device,
  singleGets: SingleGet[],
  dump: Dump,
): Promise<NldevAttributes[]> {
  const { source: sourceKind, raw = false } = RESOURCE_TABLES[kind];
  const ask = async (query: ResourceQuery): ReturnType<typeof tryQuery> => {
    const detailed = await tryQuery(source, sourceKind, device, { ...query, raw, driverDetails: true });
    if (!(detailed instanceof RdmamonError)) return detailed;
    const plain = await tryQuery(source, sourceKind, device, { ...query, raw });
    return plain instanceof RdmamonError && plain.code === "not_recorded" ? detailed : plain;
  };
  const readings: Reading<NldevAttributes[]>[] = [], refusals = new Set<string>();
  const askEach = async (queries: ResourceQuery[]): Promise<void> => {
    for (const answer of await Promise.all(queries.map(ask))) {
      if (!(answer instanceof RdmamonError)) readings.push(answer);
      else if (answer.code !== "not_recorded") refusals.add(explain(answer));
    }
  };
  await askEach([{}]);
  if (readings.length === 0) {
    const [refusalOfWhole] = refusals;
    await askEach(device.ports.map((port) => ({ port })));
    const gets = singleGets.filter((get) =>
      get.kind === sourceKind && get.raw === raw && get.deviceIndex === device.index
    );
    if (readings.length === 0) await askEach(gets.map(({ port, id }) => ({ port, id })));
    dump.refusals.push(...refusalOfWhole ? [refusalOfWhole] : refusals);
    if (refusals.size === 0 && !raw) {
      dump.gaps.push(`${device.name} was ${readings.length > 0 ? "dumped only in part" : "not dumped"}.`);
    }
  }
  for (const { time } of readings) dump.time = Math.max(time, dump.time ?? time);
  return readings.flatMap(({ value }) => value);
}

export async function readDumps(source: Source, singleGets: SingleGet[]): Promise<Record<ResourceTableName, Dump>> {
  const kinds = Object.keys(RESOURCE_TABLES) as ResourceTableName[];
  const dumps = Object.fromEntries(
    kinds.map((kind) => [kind, { resources: [], gaps: [], refusals: [] } as Dump]),
  ) as Record<ResourceTableName, Dump>;
  // A capture that lists no device has no resources to show. The overview says why it lists none.
  for (const device of await attempt([], () => source.devices()) ?? []) {
    const rows = {} as Record<ResourceTableName, NldevAttributes[]>;
    for (const kind of kinds) rows[kind] = await readKind(source, kind, device, singleGets, dumps[kind]);
    const processes = await readProcesses(source, rows), ownerOf = ownerFinder(rows, processes);
    const driver = await driverOfDevice(source, device);
    for (const kind of kinds) {
      for (const attributes of rows[kind]) {
        dumps[kind].resources.push({ kind, device, attributes, owner: ownerOf(attributes), processes, driver });
      }
    }
  }
  return dumps;
}
