import { driverOfDevice } from "../../../analysis/contexts/driver.ts";
import { CONTEXT_IDS, fetchRaw, isManagementQp } from "../../../analysis/contexts/fetch.ts";
import type { ContextKind } from "../../../protocol/schema/contexts/types.ts";
import type { NldevAttributes } from "../../../protocol/generated/nldev.ts";
import type { Device, ResourceQuery, Source } from "../../../sources/source.ts";
import { RESOURCE_FILTERS } from "../filter-specs.ts";
import { readFilters, type Selection } from "../filters.ts";
import { ownersOf } from "../owners.ts";
import type { Plan, Session } from "../plan.ts";
import { rawRow, resourceRow, type ShownKind, summaryRow } from "../rows/resources.ts";
import { eachDevice, findDevice } from "../targets.ts";
import type { Words } from "../words.ts";
import { setFrmrPools } from "./frmr-pools.ts";

export const SHOWN_KINDS = Object.keys(RESOURCE_FILTERS) as ShownKind[];

function showSummary(name: string | undefined): Plan {
  return {
    kind: "show",
    async run(session, print) {
      if (name !== undefined) await findDevice(session, name, SHOWN_KINDS);
      await eachDevice(session, name === undefined ? undefined : { device: name }, async (device) => {
        const { value } = await session.source.resourceSummary(device, session.details > 1);
        print(summaryRow(device, value));
      });
    },
  };
}

export function queryFor({ link, id }: Selection, { details }: Session): ResourceQuery {
  // The resources on port 0 of a switch come without a port.
  return { port: link?.port === 0 ? null : link?.port, id, driverDetails: details > 1 };
}

/** A raw row has nothing to filter by, so the ordinary rows choose which to ask for. */
async function readRaw(
  source: Source,
  kind: ContextKind,
  device: Device,
  query: ResourceQuery,
  selection: Selection,
): Promise<NldevAttributes[]> {
  const needsPort = isManagementQp(kind, query.id) && !query.port;
  if (!selection.hasOtherFilters && !needsPort) return (await fetchRaw(source, kind, device, query)).value;
  const rows: NldevAttributes[] = [];
  for (const row of selection.apply((await source.resources(kind, device, query)).value)) {
    const id = row[CONTEXT_IDS[kind]];
    const port = isManagementQp(kind, id) ? row.port_index : query.port;
    rows.push(...(await fetchRaw(source, kind, device, { ...query, id, port })).value);
  }
  return rows;
}

function showResources(kind: ShownKind, selection: Selection): Plan {
  return {
    kind: "show",
    run: (session, print) =>
      eachDevice(session, selection.link, async (device) => {
        const { source, details, raw } = session, query = queryFor(selection, session);
        if (raw && kind in CONTEXT_IDS) {
          const rows = await readRaw(source, kind as ContextKind, device, query, selection);
          for (const row of rows) print(rawRow(kind, device, row));
          // With --write this puts the driver's name in the capture, which --fields needs for a renamed device.
          if (rows.length > 0) await driverOfDevice(source, device);
          return;
        }
        const resources = selection.apply((await source.resources(kind, device, query)).value);
        const options = { details, processes: await ownersOf(source, resources) };
        for (const resource of resources) print(resourceRow(kind, device, resource, options));
      }),
  };
}

export function resourceGrammar(words: Words): Plan {
  if (words.optionalKeyword("show", "list", "set") === "set") return setFrmrPools(words);
  // A single word can also be a device.
  const kind = words.left > 1 ? words.keyword(...SHOWN_KINDS) : words.accept(...SHOWN_KINDS);
  if (kind) return showResources(kind, readFilters(words, RESOURCE_FILTERS[kind]));
  const name = words.optionalValue("a device name");
  return name === "help" ? { kind: "help" } : showSummary(name);
}
