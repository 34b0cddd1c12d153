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

const KINDS = Object.keys(RESOURCE_FILTERS) as ShownKind[];

/** The kinds that have a raw context, and the attribute that numbers each. */
const RAW_IDS: Partial<Record<ShownKind, "res_lqpn" | "res_cqn" | "res_mrn" | "res_srqn">> = {
  qp: "res_lqpn",
  cq: "res_cqn",
  mr: "res_mrn",
  srq: "res_srqn",
};

function showSummary(name: string | undefined): Plan {
  return {
    kind: "show",
    async run(session, print) {
      if (name !== undefined) await findDevice(session, name, KINDS);
      await eachDevice(session, name === undefined ? undefined : { device: name }, async (device) => {
        const { value } = await session.source.resourceSummary(device, session.details > 1);
        print(summaryRow(device, value));
      });
    },
  };
}

function queryFor({ link, id }: Selection, { details }: Session): ResourceQuery {
  // The resources on port 0 of a switch come without a port.
  return { port: link?.port === 0 ? null : link?.port, id, driverDetails: details > 1 };
}

/** A raw row has nothing to filter by, so the ordinary rows choose which to ask for. */
async function readRaw(
  source: Source,
  kind: ShownKind,
  device: Device,
  query: ResourceQuery,
  selection: Selection,
): Promise<NldevAttributes[]> {
  if (!selection.hasOtherFilters) return (await source.resources(kind, device, { ...query, raw: true })).value;
  const rows: NldevAttributes[] = [];
  for (const row of selection.apply((await source.resources(kind, device, query)).value)) {
    rows.push(...(await source.resources(kind, device, { ...query, id: row[RAW_IDS[kind]!], raw: true })).value);
  }
  return rows;
}

function showResources(kind: ShownKind, selection: Selection): Plan {
  return {
    kind: "show",
    run: (session, print) =>
      eachDevice(session, selection.link, async (device) => {
        const { source, details, raw } = session, query = queryFor(selection, session);
        if (raw && kind in RAW_IDS) {
          for (const row of await readRaw(source, kind, device, query, selection)) print(rawRow(kind, device, row));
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
  const kind = words.left > 1 ? words.keyword(...KINDS) : words.accept(...KINDS);
  if (kind) return showResources(kind, readFilters(words, RESOURCE_FILTERS[kind]));
  const name = words.optionalValue("a device name");
  return name === "help" ? { kind: "help" } : showSummary(name);
}
